package dev.thaw.model.control;

import dev.thaw.model.table.Writers;

/** Where a table's migration stands. The legal transitions are all in {@link #leadsTo}. */
public enum Phase {
    BACKFILL,
    DUAL_WRITE,
    CUT_OVER,
    COMPLETE,
    ABORTED;

    public boolean leadsTo(Phase next, Writers writers) {
        return switch (this) {
            case BACKFILL -> next == DUAL_WRITE || next == ABORTED;
            // A mirrored table is never cut over: completing it ends the mirror.
            case DUAL_WRITE -> next == ABORTED || next == (writers == Writers.KAFKA ? CUT_OVER : COMPLETE);
            case CUT_OVER -> next == DUAL_WRITE || next == COMPLETE;
            case COMPLETE, ABORTED -> false;
        };
    }

    /** Its name in text. Nothing is written twice in a mirror, so there the second phase has another. */
    public String label(Writers writers) {
        return this == DUAL_WRITE && writers == Writers.SNOWFLAKE ? "MIRRORED" : name();
    }

    public boolean isOver() {
        return this == COMPLETE || this == ABORTED;
    }
}
