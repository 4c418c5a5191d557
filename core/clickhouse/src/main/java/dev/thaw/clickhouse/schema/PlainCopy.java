package dev.thaw.clickhouse.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Puts a plain MergeTree of a keyless target's current rows under the table's plain name: that of its view, or else its own. */
record PlainCopy(ClickHouse server, Table table) {
    static TargetName nameFor(Table table) {
        return table.readersView().sibling(table.target().table() + "_thaw_release");
    }

    private TargetName plainName() {
        return requireNonNullElse(table.view(), table.target());
    }

    private TargetName name() {
        return nameFor(table);
    }

    private boolean replacesView() {
        return table.view() != null;
    }

    /** Why the table has to stay as it is, if so. It completes "since". */
    Optional<String> obstacle() {
        if (table.sharding() != null) {
            return Optional.of("no statement replaces a table on all shards at once");
        } else if (!Cluster.canCopyStructure(server, table.target())) {
            return Optional.of("a copy would not be replicated");
        } else if (DependentViews.of(server, table).any()) {
            return Optional.of("it feeds a materialized view");
        } else if (replacesView() && new ReadersView(server, table).isNameTaken()) {
            return Optional.of(plainName() + " is no longer Thaw's view");
        }
        return replacesView() ? rowPolicy() : Optional.empty();
    }

    /** A policy goes by the table's name, so readers would see more rows under the new one. */
    private Optional<String> rowPolicy() {
        try {
            return server
                    .rows("SELECT short_name FROM system.row_policies WHERE "
                            + ClickHouseSql.isTable("table", table.target()))
                    .stream()
                    .findAny()
                    .map(policy -> "its row policy " + policy.get(0).asText() + " would not hold for " + plainName());
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.MISCONFIGURED);
            return Optional.of("Thaw's user may not see whether it has a row policy");
        }
    }

    /** After the exchange, the copy's name is that of the view or of the old table. */
    boolean hasTakenItsPlace() {
        return TableMetadata.read(server, name())
                .filter(found -> ReadersView.isThaws(found) || found.engine().contains("Replacing"))
                .isPresent();
    }

    /** Returns what the user should know. */
    List<String> replaceTarget() {
        OptionalLong copied = OptionalLong.empty();
        if (!hasTakenItsPlace()) {
            server.executeOrAskOwner(DirectInserts.refuseStatement(table.target()));
            create();
            copied = OptionalLong.of(fill());
            exchange();
        }
        if (replacesView()) {
            server.execute(ClickHouseSql.drop(name()));
        }
        String done = plainName() + " is now a plain MergeTree. Read and write it as any table.";
        TargetName old = replacesView() ? table.target() : name();
        if (copied.isEmpty() || currentRows(old) != copied.getAsLong()) {
            return List.of(
                    done,
                    old + " is kept, since it may have got rows after they were copied. Compare the two, and drop it.");
        }
        server.execute(ClickHouseSql.drop(old));
        return List.of(done);
    }

    /** With the user's own columns, indexes, TTL and settings. */
    private void create() {
        TableMetadata old = TableMetadata.read(server, table.target()).orElseThrow();
        List<Column> sorting = new ArrayList<>(table.identityColumns());
        sorting.removeAll(table.keyColumns());
        String copy = ClickHouseSql.name(name());
        server.execute(ClickHouseSql.drop(name()));
        server.execute("CREATE TABLE %s AS %s ENGINE = %sMergeTree%s ORDER BY %s%s"
                .formatted(
                        copy,
                        ClickHouseSql.name(table.target()),
                        old.engine().startsWith("Replicated") ? "Replicated" : "",
                        table.partitionBy() == null ? "" : " PARTITION BY (" + table.partitionBy() + ")",
                        sorting.isEmpty() ? "tuple()" : "(" + ClickHouseSql.names(sorting) + ")",
                        old.ttlAndSettings()));
        server.execute(DirectInserts.allowStatement(name())
                + ", DROP INDEX IF EXISTS thaw_key, DROP COLUMN _row, DROP COLUMN _version, DROP COLUMN _deleted");
        server.execute("ALTER TABLE " + copy + " RESET SETTING " + TargetDdl.DEDUPLICATION);
    }

    /** Returns how many rows it has. Equal rows may fill equal blocks, of which none must be taken for a retry. */
    private long fill() {
        String columns = ColumnMetadata.read(server, name()).values().stream()
                .filter(ColumnMetadata::isStored)
                .map(column -> ClickHouseSql.quote(column.name()))
                .collect(joining(", "));
        long rows = currentRows(table.target());
        LongStatement.run(
                server, """
                INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s FINAL
                SETTINGS insert_allow_materialized_columns = 1, insert_deduplicate = 0, max_partitions_per_insert_block = 0""".formatted(ClickHouseSql.name(name()), columns, ClickHouseSql.name(table.target())));
        long copied = new Replicas(server, name()).count(ClickHouseSql.name(name()));
        if (copied != rows) {
            throw ThawException.refused("The copy of " + table.target() + " has " + Formats.count(copied, "row")
                    + " of " + Formats.number(rows)
                    + ", so nothing was replaced. Stop whatever writes to it, and run `thaw release` again.");
        }
        return copied;
    }

    private void exchange() {
        String copy = ClickHouseSql.name(name());
        String plain = ClickHouseSql.name(plainName());
        if (!replacesView()) {
            new ReadersView(server, table).release();
        }
        server.execute(
                TableMetadata.read(server, plainName()).isPresent()
                        ? "EXCHANGE TABLES " + plain + " AND " + copy
                        : "RENAME TABLE " + copy + " TO " + plain);
    }

    private long currentRows(TargetName versions) {
        return new Replicas(server, versions).count(ClickHouseSql.name(versions) + " FINAL");
    }
}
