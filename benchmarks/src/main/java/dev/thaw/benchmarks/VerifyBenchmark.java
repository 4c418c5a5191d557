package dev.thaw.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Write;
import dev.thaw.operations.verify.Verification;
import dev.thaw.snowflake.SourceTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** {@code verify} on equal tables and with ten bad rows, beside fetching and comparing every row. */
final class VerifyBenchmark {
    private static final int BAD_ROWS = 10;
    private static final int ROWS_IN_MEMORY = 100_000;

    private VerifyBenchmark() {}

    static Map<String, Object> run(Rig rig, long rows) {
        History.fill(rig.snowflake, rows);
        try (Trial trial = rig.trial()) {
            trial.start(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
            trial.awaitSnapshot();
            String target = trial.table.target().toString();
            rig.clickhouse.execute("OPTIMIZE TABLE " + target + " FINAL");
            String victims =
                    rig
                            .clickhouse
                            .rows("SELECT trip_id FROM " + target + " ORDER BY trip_id LIMIT " + BAD_ROWS)
                            .stream()
                            .map(row -> ClickHouseSql.literal(row.get(0).asText()))
                            .collect(joining(", "));
            String negate = "ALTER TABLE " + target + " UPDATE fare_amount_usd = -fare_amount_usd WHERE trip_id IN ("
                    + victims + ") SETTINGS mutations_sync = 1";
            AtomicLong fetched = new AtomicLong();
            Contest contest = new Contest(rig, rows);
            Map<String, Object> figures = contest.run(() -> {
                contest.time("thawEqual", () -> Rig.require(trial.verify().equal(), "Equal tables differ"));
                rig.clickhouse.execute(negate);
                contest.time("thaw", () -> {
                    Verification found = trial.verify();
                    Rig.require(found.changed() == BAD_ROWS && found.rows() == rows, found.summary());
                    fetched.set(found.fetchedRows());
                });
                contest.time(
                        "fetchAll",
                        () -> Rig.require(
                                fetchAll(rig, trial, rows) == BAD_ROWS, "Fetching all rows found other differences"));
                rig.clickhouse.execute(negate);
            });
            figures.put("fetchedRows", fetched.get());
            return figures;
        }
    }

    /** With Thaw's own readers, both sides at once, a range of time after another. */
    private static long fetchAll(Rig rig, Trial trial, long rows) {
        Table table = trial.table;
        Checkpoint checkpoint =
                requireNonNull(trial.context.evidence(table).bridge().checkpoint());
        long ranges = rows / ROWS_IN_MEMORY + 1;
        LongAdder different = new LongAdder();
        for (long range = 0; range < ranges; range++) {
            Slice slice = Slice.of(new Minutes(List.of(new Minutes.Range(
                    range == 0 ? 0 : Minutes.of(History.at((double) range / ranges)),
                    Minutes.of(History.at((range + 1.0) / ranges))))));
            CompletableFuture<List<Write>> stored =
                    CompletableFuture.supplyAsync(() -> new TargetTable(rig.clickhouse, table)
                            .rows(checkpoint, slice)
                            .toList());
            Map<Identity, Row> expected = new HashMap<>();
            new SourceTable(rig.snowflake, table)
                    .rows(checkpoint.time(), slice)
                    .drain(row -> expected.put(table.identityOf(row), row));
            stored.join()
                    .forEach(
                            write -> different.add(table.same(expected.remove(write.identity()), write.row()) ? 0 : 1));
            different.add(expected.size());
        }
        return different.sum();
    }
}
