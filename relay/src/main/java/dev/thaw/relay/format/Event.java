package dev.thaw.relay.format;

import java.util.Map;

/**
 * What a record's value says about a row.
 *
 * @param before the row's earlier fields, which may be some or none
 * @param after its fields from now on. None for a delete
 */
record Event(Operation operation, Map<?, ?> before, Map<?, ?> after, Dialect dialect) {
    enum Operation {
        INSERT,
        UPDATE,
        /** A flat row, which does not say whether it is new. */
        UPSERT,
        DELETE,
        /** A delete that has only the record's key. */
        TOMBSTONE,
        /** A message that is about no row. */
        NONE
    }
}
