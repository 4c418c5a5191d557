package dev.thaw.reconcile.hazard;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.model.Hazard;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the materialized views that a failed insert could leave wrong, and those that take an update or a delete for a new row. */
public final class ViewAuditor {
    /** A count reads the whole table, so the next one waits this many times as long as it took. */
    private static final int REST = 20;

    private final Clock clock;
    private final Set<TargetName> changed = new HashSet<>();
    private final Map<TargetName, Instant> nextCount = new HashMap<>();

    public ViewAuditor(Clock clock) {
        this.clock = clock;
    }

    public List<Hazard> hazards(ClickHouse server, Table table, ProgressStore store) {
        DependentViews views = DependentViews.of(server, table);
        // With no key, an update is a tombstone that carries the old row, and then a new row.
        List<String> needed =
                table.hasKey() ? List.of(Definition.VERSION, Definition.DELETED) : List.of(Definition.DELETED);
        List<TargetName> blind = views.ignoring(needed);
        if (blind.isEmpty() || !hasChangedRows(server, table, store)) {
            return views.hazards();
        }
        Stream<Hazard> miscounting = blind.stream()
                .map(view -> new Hazard("The materialized view " + view
                        + " takes each update and each delete for one more row, and " + table.target()
                        + " has had some. Replace it with a refreshable view of "
                        + table.readersView() + ", or with one that goes by "
                        + String.join(" and ", needed) + "."));
        return Stream.concat(views.hazards().stream(), miscounting).toList();
    }

    private boolean hasChangedRows(ClickHouse server, Table table, ProgressStore store) {
        TargetName target = table.target();
        Instant start = clock.instant();
        if (!changed.contains(target) && !start.isBefore(nextCount.getOrDefault(target, start))) {
            ClickHouseProgress sink =
                    store.get(ProgressStore.CLICKHOUSE).orElse(ClickHouseProgress.start(table.partitions()));
            if (new TargetTable(server, table)
                    .hasSupersededRows(
                            sink.rows() + snapshotRows(store), sink.applied().live())) {
                changed.add(target);
            }
            nextCount.put(
                    target, start.plus(Duration.between(start, clock.instant()).multipliedBy(REST)));
        }
        return changed.contains(target);
    }

    /** The rows that splits have inserted, or fewer. Those of a file that did not fit were left out, and became the bridge's dead letters. */
    private static long snapshotRows(ProgressStore store) {
        SnapshotPlan plan = store.get(SnapshotPlan.ENTRY).orElse(null);
        if (plan == null || !plan.slices().isEmpty()) {
            return 0;
        }
        List<SplitProgress> splits = plan.progress(store);
        if (plan.unload() == null) {
            return splits.stream().mapToLong(split -> split.output().rows()).sum();
        }
        long unfit = store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE).deadLetters();
        return Math.max(0, splits.stream().mapToLong(SplitProgress::done).sum() - unfit);
    }
}
