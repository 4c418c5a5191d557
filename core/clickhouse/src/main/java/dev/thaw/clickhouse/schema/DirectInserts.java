package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.TargetName;
import java.util.Optional;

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

    /** The statement after which the latest insert wins, unless it does already. */
    public Optional<String> releaseStatement() {
        ColumnMetadata version = ColumnMetadata.read(server, target).get(Definition.VERSION);
        if (version == null) {
            throw ThawException.refused(target + " is gone from ClickHouse, or has lost the column "
                    + Definition.VERSION + ". Restore it.");
        } else if (version.expression().contains("now64") && !areRefused()) {
            return Optional.empty();
        }
        return Optional.of(allowStatement(target) + ", MODIFY COLUMN _version UInt128 "
                + (version.defaultKind().isEmpty() ? "DEFAULT" : version.defaultKind()) + " " + LATEST);
    }
}
