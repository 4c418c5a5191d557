package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Makes a target an ordinary table, which later writers cannot break. A run that is cut short is finished by the next. */
public record TargetRelease(ClickHouse server, Table table) {

    /** Whether there is anything to do. A table that someone has dropped or replaced is no longer Thaw's. */
    public boolean isDue() {
        return Cluster.nodes(server, table).stream()
                        .anyMatch(node -> new DirectInserts(node, table.local().target()).loseToThaw()
                                || new DirectInserts(node, table.target()).areRefused())
                || new PlainCopy(server, table).hasTakenItsPlace();
    }

    /**
     * Returns what the user should know.
     *
     * @param keepVersions a reason of the caller's why a table with no key must stay a ReplacingMergeTree
     */
    public List<String> run(Optional<String> keepVersions) {
        List<String> notes = new ArrayList<>();
        if (!table.hasKey()) {
            PlainCopy copy = new PlainCopy(server, table);
            Optional<String> obstacle = copy.hasTakenItsPlace() ? Optional.empty() : keepVersions.or(copy::obstacle);
            if (obstacle.isEmpty()) {
                return copy.replaceTarget();
            }
            notes.add(table.target() + " stays a ReplacingMergeTree, since " + obstacle.get() + ".");
        }
        Cluster.nodes(server, table).forEach(this::releaseOn);
        notes.add("Write to " + table.target() + ", where "
                + (table.hasKey() ? "the latest insert of a key wins" : "each insert adds rows")
                + ", and read " + table.readersView()
                + ". A view keeps its columns, so after you change the table's, run: "
                + new ReadersView(server, table).releasedStatement());
        return notes;
    }

    private void releaseOn(ClickHouse node) {
        TargetName local = table.local().target();
        DirectInserts inserts = new DirectInserts(node, local);
        if (inserts.loseToThaw()) {
            removeOldVersions(node, local);
            // With it, ClickHouse would take an insert that repeats an earlier one for a retry, and drop it.
            node.executeOrAskOwner(
                    "ALTER TABLE " + ClickHouseSql.name(local) + " RESET SETTING " + TargetDdl.DEDUPLICATION);
            new ReadersView(node, table).release();
            node.executeOrAskOwner(inserts.releaseStatement());
        }
        new DistributedTable(node, table).follow();
    }

    /** A later DELETE would bring an old version back. A tombstone can go only after the rows that it hides. */
    private static void removeOldVersions(ClickHouse node, TargetName local) {
        String name = ClickHouseSql.name(local);
        Replicas replicas = new Replicas(node, local);
        BooleanSupplier hasOldVersions =
                () -> replicas.count(name + " WHERE NOT _deleted") > replicas.count(name + " FINAL");
        if (hasOldVersions.getAsBoolean()) {
            LongStatement.run(node, "OPTIMIZE TABLE " + name + " FINAL");
            if (hasOldVersions.getAsBoolean()) {
                throw ThawException.refused(
                        local + " still has old versions of rows after a merge. Stop whatever writes to it,"
                                + " see that its merges are not switched off, and run `thaw release` again.");
            }
        }
        if (replicas.count(name + " WHERE _deleted") > 0) {
            LongStatement.run(node, "ALTER TABLE " + name + " DELETE WHERE _deleted SETTINGS mutations_sync = 2");
        }
    }
}
