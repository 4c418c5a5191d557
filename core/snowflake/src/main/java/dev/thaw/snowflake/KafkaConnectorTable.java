package dev.thaw.snowflake;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The rows that Snowflake's Kafka connector has loaded from a topic. Each says which record it came from. */
public record KafkaConnectorTable(Snowflake session, Table table, String topic) {
    public static final String METADATA = "RECORD_METADATA";
    public static final String CONTENT = "RECORD_CONTENT";

    private static final int MAX_SAMPLE = 100;
    private static final String PARTITION = field("partition") + "::NUMBER";
    private static final String OFFSET = field("offset") + "::NUMBER";

    /**
     * @param next the offset after the last record that the table has, for each partition of which it has any
     * @param unplaced the rows that do not name their partition and offset
     * @param repeated the rows that have the place of another
     */
    public record Loaded(Map<Integer, Long> next, long unplaced, long repeated) {}

    public record Place(int partition, long offset) {}

    private record Group(int partition, long next, long rows, long repeated) {}

    private static String field(String name) {
        return "GET(" + METADATA + "::VARIANT, '" + name + "')";
    }

    private String ofTopic() {
        return SnowflakeSql.name(table.source()) + " WHERE " + field("topic") + "::VARCHAR = "
                + SnowflakeSql.literal(topic);
    }

    private static String from(Map<Integer, Long> offsets) {
        return offsets.isEmpty()
                ? "FALSE"
                : offsets.entrySet().stream()
                        .map(at -> "(%s = %s AND %s >= %s)".formatted(PARTITION, at.getKey(), OFFSET, at.getValue()))
                        .collect(joining(" OR ", "(", ")"));
    }

    /** @param since from where on to count repeated rows */
    public Loaded loaded(Map<Integer, Long> since) {
        String sql = """
                SELECT P, MAX(O) + 1, COUNT(*), COUNT(RECENT) - COUNT(DISTINCT RECENT)
                FROM (SELECT COALESCE(IFF(%2$s IS NULL, NULL, %1$s), -1) AS P, %2$s AS O, IFF(%3$s, %2$s, NULL) AS RECENT FROM %4$s)
                GROUP BY 1""".formatted(PARTITION, OFFSET, from(since), ofTopic());
        Map<Integer, Long> next = new TreeMap<>();
        long unplaced = 0;
        long repeated = 0;
        for (Group group :
                session.list(sql, row -> new Group(row.getInt(1), row.getLong(2), row.getLong(3), row.getLong(4)))) {
            if (group.partition < 0) {
                unplaced += group.rows;
            } else {
                next.put(group.partition, group.next);
                repeated += group.repeated;
            }
        }
        return new Loaded(next, unplaced, repeated);
    }

    /** Some of the rows from these offsets on. */
    public Map<Place, Row> rowsFrom(Map<Integer, Long> offsets) {
        int columns = table.columns().size();
        String sql = "SELECT %s, %s, %s FROM %s AND %s LIMIT %s"
                .formatted(
                        SnowflakeSql.list(table.columns(), SnowflakeSql::read),
                        PARTITION,
                        OFFSET,
                        ofTopic(),
                        from(offsets),
                        MAX_SAMPLE);
        Map<Place, Row> rows = new HashMap<>();
        SourceSession.toRead(session, table)
                .query(
                        sql,
                        row -> Map.entry(
                                new Place(row.getInt(columns + 1), row.getLong(columns + 2)),
                                new Row(SnowflakeSql.values(table.columns(), row))))
                .drain(row -> rows.put(row.getKey(), row.getValue()));
        return rows;
    }
}
