package dev.thaw.clickhouse.schema;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.TargetName;

/** What becomes of a row that someone inserts without a version. By default it would lose to each of Thaw's, and nothing would say so. */
public record DirectInserts(ClickHouse server, TargetName target) {
    static final String CONSTRAINT = "written_by_thaw_until_release";

    /** No position in Kafka comes near the nanoseconds since 1970. */
    private static final String LATEST = "bitShiftLeft(toUInt128(toUnixTimestamp64Nano(now64(9))), 64)";

    public boolean areRefused() {
        return TableMetadata.read(server, target)
                .filter(table -> table.keywords().contains(" CONSTRAINT " + CONSTRAINT + " "))
                .isPresent();
    }

    public static String refuseStatement(TargetName target) {
        return "ALTER TABLE " + ClickHouseSql.name(target) + " ADD CONSTRAINT IF NOT EXISTS " + CONSTRAINT
                + " CHECK _version != 0";
    }

    public static String allowStatement(TargetName target) {
        return "ALTER TABLE " + ClickHouseSql.name(target) + " DROP CONSTRAINT IF EXISTS " + CONSTRAINT;
    }

    /** Whether the table has Thaw's versions, and a plain insert does not yet get the highest. */
    boolean loseToThaw() {
        ColumnMetadata version = ColumnMetadata.read(server, target).get(Definition.VERSION);
        return version != null && (!version.expression().contains("now64") || areRefused());
    }

    /** After this the latest insert wins. */
    String releaseStatement() {
        ColumnMetadata version =
                requireNonNull(ColumnMetadata.read(server, target).get(Definition.VERSION));
        return allowStatement(target) + ", MODIFY COLUMN _version UInt128 "
                + (version.defaultKind().isEmpty() ? "DEFAULT" : version.defaultKind()) + " " + LATEST;
    }
}
