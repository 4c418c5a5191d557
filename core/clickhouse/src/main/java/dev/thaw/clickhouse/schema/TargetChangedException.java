package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import java.util.List;

/** Someone has dropped or altered a target, so that Thaw cannot write to it. */
public final class TargetChangedException extends ThawException {
    private final String cause;
    private final String undo;

    public TargetChangedException(Table table, List<String> differences) {
        this(
                table + " is paused, since " + table.target() + " has changed in ClickHouse: "
                        + String.join("; ", differences) + ".",
                differences.stream().anyMatch(found -> found.endsWith(TargetSchema.MISSING))
                        ? "Restore it from a backup or, within minutes of the drop, with UNDROP TABLE "
                                + ClickHouseSql.name(table.local().target())
                                + ", and Thaw stores the records that wait."
                        : "Undo that, and Thaw stores the records that wait.");
    }

    private TargetChangedException(String cause, String undo) {
        super(Kind.REFUSED, cause + " Undo that, or run `thaw init`.", null);
        this.cause = cause;
        this.undo = undo;
    }

    /** Once the migration has ended, {@code init} leaves the table alone: Snowflake could no longer fill it. */
    public ThawException afterTheEnd() {
        return new ThawException(
                kind(),
                cause + " " + undo + " If Thaw is to write to it no more, stop its writers and take the table out of"
                        + " the config.",
                this);
    }

    /** For records that a producer has sent although the target is no longer Thaw's. */
    public ThawException afterTheRelease() {
        return new ThawException(
                kind(),
                cause
                        + " It is released, and a producer still writes to Thaw's topics. Move that producer to ClickHouse."
                        + " Its records stay in Kafka for 7 days.",
                this);
    }
}
