package dev.thaw.runtime.role;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Looks at all of a role's tables at once, and says which have work. That is why an idle table needs no thread and no connection. One
 * thread calls it: first {@link #look}, and then the other methods for each of those tables.
 */
@FunctionalInterface
public interface Probe extends AutoCloseable {
    /** What a table's task has to achieve, judged by its stored progress. A table whose goal is met is idle. */
    @FunctionalInterface
    interface Goal {
        Goal NONE = store -> true;

        boolean isMet(ProgressStore store);
    }

    /**
     * Asks the warehouse, if that is due.
     *
     * @param tables those that the role serves and the survey covers; at least one
     */
    default void look(Survey survey, List<TableControl> tables) {}

    /** @throws ThawException if this table cannot be judged. Its task then runs, and so finds out what is wrong */
    Goal goal(Survey survey, TableControl control);

    /** The number of the table's stored evidence, if that still held at {@link #unchangedAt}. The {@link Heartbeat} passes it on. */
    default Optional<Long> unchanged(Survey survey, TableControl control) {
        return Optional.empty();
    }

    default Instant unchangedAt() {
        return Instant.EPOCH;
    }

    @Override
    default void close() {}
}
