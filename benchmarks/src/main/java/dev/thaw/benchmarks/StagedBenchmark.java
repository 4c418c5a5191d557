package dev.thaw.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.snowflake.Stage;
import java.util.Map;
import java.util.stream.IntStream;

/** From Snowflake into ClickHouse through a stage: by Thaw, and by hand with the same unload and one {@code INSERT … SELECT}. */
final class StagedBenchmark {
    private static final SourceName STAGE = new SourceName("NYC_TAXI_DB", "RAW", "UNLOAD");

    private StagedBenchmark() {}

    static Map<String, Object> run(Rig rig, long rows) {
        History.fill(rig.snowflake, rows);
        rig.snowflake.execute("CREATE STAGE " + STAGE + " URL = 's3://sandbox/'");
        Contest contest = new Contest(rig, rows);
        return contest.run(() -> {
            try (Trial trial = rig.trial(Map.of("stage", STAGE.toString()))) {
                contest.time("thaw", () -> {
                    trial.launch(RoleName.BRIDGE);
                    trial.awaitSnapshot();
                });
                trial.stop();
                rig.checkAndEmpty(trial.table, rows);
                contest.time("byHand", () -> byHand(rig, trial.table));
                rig.checkAndEmpty(trial.table, rows);
            }
        });
    }

    private static void byHand(Rig rig, Table table) {
        Stage stage = new Stage(rig.snowflake, STAGE);
        stage.unload(table, rig.snowflake.now(), 0, "by-hand/");
        String values = IntStream.range(0, table.columns().size())
                .mapToObj(i -> (table.columns().get(i).sourceType().isTimestamp()
                                ? "fromUnixTimestamp64Nano(toInt64(%s))"
                                : "%s")
                        .formatted(StagedFile.columnName(i)))
                .collect(joining(", "));
        Environment environment = rig.environment;
        rig.clickhouse.execute(
                "INSERT INTO %s SELECT %s FROM s3('%s/sandbox/by-hand/*', '%s', '%s', 'Parquet') SETTINGS max_insert_threads = 2, optimize_on_insert = 0"
                        .formatted(
                                table.target(),
                                values,
                                environment.require("STAGE_ENDPOINT"),
                                environment.require("STAGE_ACCESS_KEY_ID"),
                                environment.require("STAGE_SECRET_ACCESS_KEY")));
        stage.remove("by-hand/");
    }
}
