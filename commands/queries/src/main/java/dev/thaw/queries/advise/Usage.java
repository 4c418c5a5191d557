package dev.thaw.queries.advise;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SnowflakeSql;
import dev.thaw.snowflake.SourceSession;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** How a table is used and laid out in Snowflake. An answer is empty where Snowflake refuses the question. */
record Usage(Snowflake session, SourceName table) {
    /** How far back the account's history is read. */
    static final int DAYS = 30;

    private static final int MAX_QUERIES = 500;
    private static final String RECENT = "START_TIME >= DATEADD(DAY, -" + DAYS + ", CURRENT_TIMESTAMP())";

    /** Queries that differ only in their constants, with one of them as it was written. */
    record Query(String sql, long runs, long millis) {}

    /** Those that have the table's name in them and took the most time in all. */
    Optional<List<Query>> queries() {
        String sql = """
                SELECT MAX_BY(QUERY_TEXT, START_TIME), COUNT(*), SUM(TOTAL_ELAPSED_TIME)
                FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
                WHERE %s AND QUERY_TYPE = 'SELECT' AND UPPER(EXECUTION_STATUS) = 'SUCCESS'
                  AND NOT STARTSWITH(COALESCE(QUERY_TAG, ''), 'thaw:') AND CONTAINS(UPPER(QUERY_TEXT), UPPER(?))
                GROUP BY COALESCE(QUERY_PARAMETERIZED_HASH, QUERY_TEXT)
                ORDER BY 3 DESC
                LIMIT %s""".formatted(RECENT, MAX_QUERIES);
        return unlessRefused(() -> session.query(
                        sql, List.of(table.table()), row -> new Query(row.getString(1), row.getLong(2), row.getLong(3)))
                .toList());
    }

    /** In how many hours the table's rows changed. */
    Optional<Double> changedHours() {
        return history("COUNT(DISTINCT START_TIME)", "TABLE_DML_HISTORY");
    }

    Optional<Double> reclusteringCredits() {
        return history("COALESCE(SUM(CREDITS_USED), 0)", "AUTOMATIC_CLUSTERING_HISTORY");
    }

    private Optional<Double> history(String measure, String view) {
        String sql = """
                SELECT %s FROM SNOWFLAKE.ACCOUNT_USAGE.%s
                WHERE %s AND DATABASE_NAME = ? AND SCHEMA_NAME = ? AND TABLE_NAME = ?""".formatted(measure, view, RECENT);
        return unlessRefused(() -> session.query(
                        sql, List.of(table.database(), table.schema(), table.table()), row -> row.getDouble(1))
                .toList()
                .get(0));
    }

    /** JSON about the table's own clustering key, or about a column if it has none. */
    Optional<String> clusteringInformation(@Nullable Column column) {
        String sql = "SELECT SYSTEM$CLUSTERING_INFORMATION(" + SnowflakeSql.literal(SnowflakeSql.name(table))
                + (column == null ? "" : ", " + SnowflakeSql.literal("(" + SnowflakeSql.name(column) + ")")) + ")";
        return unlessRefused(() -> session.one(sql, row -> row.getString(1)));
    }

    /** Works out a condition's constants. Empty too if one is NULL. */
    Optional<Condition<Object>> evaluate(Condition<String> condition) {
        String sql = condition.constants().stream()
                .map(constant -> SnowflakeSql.read(condition.type(), "((" + constant + ")::" + condition.type() + ")"))
                .collect(joining(", ", "SELECT ", ""));
        return unlessRefused(() -> session.one(sql, row -> {
                    List<Object> values = new ArrayList<>();
                    for (int i = 1; i <= condition.constants().size(); i++) {
                        Optional.ofNullable(SnowflakeSql.value(condition.type(), row, i))
                                .ifPresent(values::add);
                    }
                    return values;
                }))
                .filter(values -> values.size() == condition.constants().size())
                .map(values -> new Condition<>(condition.column(), condition.part(), condition.operator(), values));
    }

    /** Each row with the same chance. Sampling whole micro-partitions would be cheaper, and would skew the values. */
    Cursor<Row> sample(List<Column> columns, double share) {
        String sql = "SELECT %s FROM %s WHERE UNIFORM(0::FLOAT, 1::FLOAT, RANDOM()) <= %s"
                .formatted(
                        SnowflakeSql.list(columns, SnowflakeSql::read),
                        SnowflakeSql.name(table),
                        BigDecimal.valueOf(share).toPlainString());
        return SourceSession.toRead(session, table).query(sql, row -> new Row(SnowflakeSql.values(columns, row)));
    }

    /** Snowflake keeps the cost of clustering down by days, where a timestamp has a new value in each row. */
    String clusterByStatement(List<Column> key) {
        return "ALTER TABLE " + table + " CLUSTER BY ("
                + SnowflakeSql.list(key, column -> {
                    String name = Identifiers.display(column.sourceName());
                    return column.sourceType().isTimestamp() ? "TO_DATE(" + name + ")" : name;
                })
                + ")";
    }

    private static <T> Optional<T> unlessRefused(Supplier<T> question) {
        try {
            return Optional.of(question.get());
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            LoggerFactory.getLogger(Usage.class).debug(e.getMessage());
            return Optional.empty();
        }
    }
}
