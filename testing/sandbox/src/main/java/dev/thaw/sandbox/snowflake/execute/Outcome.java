package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.translate.Relation;

/** What a statement gives back. */
public sealed interface Outcome {
    record Done(Rows rows) implements Outcome {}

    /** A query is run by whoever takes its rows, since they may not fit in memory. */
    record ToRun(Relation query) implements Outcome {}
}
