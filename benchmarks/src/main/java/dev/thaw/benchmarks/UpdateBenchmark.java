package dev.thaw.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** A third of a mirror is changed by one {@code UPDATE}, and is timed until a reader sees that. */
final class UpdateBenchmark {
    private UpdateBenchmark() {}

    static Map<String, Object> run(Rig rig, long rows) {
        History.fill(rig.snowflake, rows);
        String third = " WHERE DROPOFF_DATETIME < '" + Values.text(History.at(1 / 3.0)) + "'::TIMESTAMP_NTZ";
        long changed = rig.snowflake.one("SELECT COUNT(*) FROM " + Rig.TRIPS + third, row -> row.getLong(1));
        Contest backfills = new Contest(rig, rows);
        Contest updates = new Contest(rig, changed);
        LongSummaryStatistics storing = new LongSummaryStatistics();
        Map<String, Object> figures = updates.run(() -> {
            try (Trial trial = rig.trial(Map.of("writers", "snowflake"), "interval: 1s")) {
                backfills.time("backfill", () -> {
                    trial.launch(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
                    trial.awaitSnapshot();
                });
                long shipped = bridge(trial).shippedRows();
                rig.snowflake.execute("UPDATE " + Rig.TRIPS + " SET TIP_AMOUNT = TIP_AMOUNT + 1" + third);
                updates.time("thaw", () -> {
                    Rig.await(() -> bridge(trial).shippedRows() == shipped + changed
                            && bridge(trial).window() == null);

                    long start = System.nanoTime();
                    Rig.await(() -> trial.storedRows() >= changed);
                    storing.accept((System.nanoTime() - start) / 1_000_000);
                });
                Rig.require(updated(rig, trial) == changed, "ClickHouse has other rows");
            }
        });
        figures.put("backfill", backfills.figures().get("backfill"));
        figures.put("meanMillisInSink", Math.round(storing.getAverage()));
        return figures;
    }

    private static BridgeProgress bridge(Trial trial) {
        return trial.migration.progress(trial.table).get(ProgressStore.BRIDGE).orElseThrow();
    }

    private static long updated(Rig rig, Trial trial) {
        String snapshot =
                "toUInt128('" + new Checkpoint(1, requireNonNull(bridge(trial).first()), 0).snapshotVersion() + "')";
        return rig.clickhouse
                .one("SELECT count() FROM " + trial.table.target() + " WHERE _version > " + snapshot)
                .asLong();
    }
}
