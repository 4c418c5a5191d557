package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.TargetName;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A target that Thaw has made for a trial, with no row of the user's. */
public record ScratchTarget(
        ClickHouse server, TargetName name, @Nullable String cluster) {
    /** A trial makes no database, since it could not tell later whether that is still its own to drop. */
    public void requireDatabase() {
        if (server.rows("SELECT 1 FROM system.databases WHERE name = " + ClickHouseSql.literal(name.database()))
                .isEmpty()) {
            throw ThawException.misconfigured("ClickHouse has no database " + name.database()
                    + ", or the user may not see it. Run: CREATE DATABASE " + ClickHouseSql.quote(name.database()));
        }
    }

    /** Drops it on each server, with its view. */
    public void drop(TargetName view) {
        List<ClickHouse> nodes = cluster == null ? List.of(server) : new Cluster(server, cluster).nodes();
        for (ClickHouse node : nodes) {
            // Asked first, since a user who could not create them may not drop them either.
            Stream.of(view, name, name.localTable())
                    .filter(table -> TableMetadata.read(node, table).isPresent())
                    .forEach(table -> node.execute(
                            "DROP " + (table.equals(view) ? "VIEW " : "TABLE ") + ClickHouseSql.name(table) + " SYNC"));
        }
    }
}
