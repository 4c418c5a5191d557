package dev.thaw.clickhouse.insert;

import dev.thaw.clickhouse.RowBinaryWriter;

/** A table in which the rows of a large window gather, so that the target gets them in one step. Each attempt has one of its own. */
public interface WindowTable {
    /** By which a successor finds it. */
    String id();

    /** If this fails, the table is of no more use. */
    void insert(RowBinaryWriter rows);

    long rows();

    /** Takes the rows out of this table, so it can be repeated, and two instances may both do it. */
    void moveToTarget();

    void drop();
}
