package dev.thaw.relay.format;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import java.util.Optional;

/**
 * Looks up a table's rows, for the large values that Debezium leaves out of an update. It is asked only about a record that has a
 * placeholder or a doubtful null which its own {@code before} cannot settle, and about the delete with which Debezium begins a change of
 * the key, since the insert that follows may need that row.
 */
@FunctionalInterface
public interface CurrentRows {
    CurrentRows NONE = key -> Optional.empty();

    /**
     * The key's row once every earlier record of the topic has been applied, also those that are not committed yet.
     *
     * @param key only the columns of the table's key count. Its other sorting values may be placeholders
     * @return empty if there is no such row, or if it is not known for certain. An outage throws instead
     */
    Optional<Row> find(Identity key);

    /** The row that a write of the key would replace, also if it has missed a write that became a dead letter. */
    default Optional<Row> findStored(Identity key) {
        return find(key);
    }
}
