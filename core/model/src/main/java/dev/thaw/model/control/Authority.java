package dev.thaw.model.control;

import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;

/**
 * Who decides a table's rows, and so what each role may do. Roles and commands ask this, and never the phase, before
 * they let one warehouse change the other.
 *
 * @param side the warehouse that is right where the two differ
 * @param underWay whether the warehouses are still watched and compared
 * @param hasProducers whether the table has a live log
 */
public record Authority(Side side, boolean underWay, boolean hasProducers) {

    public enum Side {
        SNOWFLAKE,
        /** The rows that ClickHouse had at the cutover, and the live log after it. */
        CLICKHOUSE
    }

    public static Authority of(Phase phase, Writers writers) {
        Side side = switch (phase) {
            case BACKFILL, DUAL_WRITE, ABORTED -> Side.SNOWFLAKE;
            case CUT_OVER, COMPLETE -> Side.CLICKHOUSE;
        };
        return new Authority(side, !phase.isOver(), writers == Writers.KAFKA);
    }

    /** Whether a change made in Snowflake waits for the operator. The bridge ships it only if not. */
    public boolean holdsSnowflakeChanges() {
        return side == Side.CLICKHOUSE;
    }

    /** Whether a repair that no operator asked for may ship rows. Otherwise what it would overwrite is held. */
    public boolean allowsUnaskedRepairs() {
        return side == Side.SNOWFLAKE;
    }

    /** Whether a record that Snowflake's constraints refuse must stay out of ClickHouse too. */
    public boolean obeysSnowflakeConstraints() {
        return side == Side.SNOWFLAKE && hasProducers;
    }

    /** Whether the live log goes into ClickHouse. After an abort, only its dead letters are still written. */
    public boolean fillsClickHouse() {
        return underWay || side == Side.CLICKHOUSE;
    }

    /** Whether the Snowflake sink is needed, if only to stand ready for a rollback. */
    public boolean needsSnowflakeSink() {
        return hasProducers && (underWay || side == Side.SNOWFLAKE);
    }

    /**
     * How far a comparison at a checkpoint covers the live log. Snowflake stops at the cutover, so from then on the log
     * itself says what ClickHouse must hold.
     *
     * @param stored how far ClickHouse has the log
     */
    public Positions comparedTo(Checkpoint checkpoint, Positions stored) {
        return side == Side.CLICKHOUSE ? stored : checkpoint.positions();
    }
}
