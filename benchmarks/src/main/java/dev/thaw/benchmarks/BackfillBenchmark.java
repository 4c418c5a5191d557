package dev.thaw.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.atomic.LongAdder;

/** From Snowflake into ClickHouse: by Thaw, by the loop that anyone would write first, and reading alone. */
final class BackfillBenchmark {
    private static final int BATCH = 50_000;

    private BackfillBenchmark() {}

    static Map<String, Object> run(Rig rig, long rows) {
        History.fill(rig.snowflake, rows);
        Contest contest = new Contest(rig, rows);
        return contest.run(() -> {
            try (Trial trial = rig.trial()) {

                contest.time("thaw", () -> {
                    trial.launch(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE);
                    trial.awaitSnapshot();
                });
                trial.stop();
                rig.checkAndEmpty(trial.table, rows);

                contest.time("jdbcLoop", () -> Rig.unchecked(() -> copy(rig, trial.table)));
                rig.checkAndEmpty(trial.table, rows);

                LongAdder read = new LongAdder();
                contest.time("readOnly", () -> select(rig, trial.table).drain(row -> read.increment()));
                Rig.require(read.sum() == rows, "Read " + read + " rows");
            }
        });
    }

    private static Cursor<List<Object>> select(Rig rig, Table table) {
        Calendar utc = Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
        String columns = table.columns().stream()
                .map(column ->
                        column.sourceType().isJson() ? "TO_JSON(" + column.sourceName() + ")" : column.sourceName())
                .collect(joining(", "));
        return rig.snowflake.query("SELECT " + columns + " FROM " + Rig.TRIPS, row -> {
            List<Object> values = new ArrayList<>();
            for (Column column : table.columns()) {
                int index = values.size() + 1;
                values.add(
                        column.sourceType().isTimestamp()
                                ? row.getTimestamp(index, utc).toInstant()
                                : row.getObject(index));
            }
            return values;
        });
    }

    private static int copy(Rig rig, Table table) throws SQLException {
        String sql = "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        table.target(),
                        table.columns().stream().map(Column::targetName).collect(joining(", ")),
                        String.join(", ", Collections.nCopies(table.columns().size(), "?")));
        Environment environment = rig.environment;
        Properties login = new Properties();
        login.put("user", environment.require("CLICKHOUSE_USER"));
        login.put("password", environment.require("CLICKHOUSE_PASSWORD"));
        login.put("clickhouse_setting_async_insert", "0");
        int batches = 0;
        try (Connection connection = new com.clickhouse.jdbc.Driver()
                        .connect("jdbc:clickhouse:" + environment.require("CLICKHOUSE_URL"), login);
                PreparedStatement insert = connection.prepareStatement(sql);
                Cursor<List<Object>> rows = select(rig, table)) {
            for (List<List<Object>> batch = rows.take(BATCH); !batch.isEmpty(); batch = rows.take(BATCH), batches++) {
                for (List<Object> row : batch) {
                    for (int i = 0; i < row.size(); i++) {
                        insert.setObject(i + 1, row.get(i));
                    }
                    insert.addBatch();
                }
                insert.executeBatch();
            }
        }
        return batches;
    }
}
