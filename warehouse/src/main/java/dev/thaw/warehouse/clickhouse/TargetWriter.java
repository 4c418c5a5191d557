package dev.thaw.warehouse.clickhouse;

import com.clickhouse.client.api.insert.InsertSettings;
import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetName;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Inserts batches, each with a deadline, since Kafka cannot fence an HTTP request. */
public final class TargetWriter {
    /** How long the server lets an insert run once it has begun. */
    private static final Duration MAX_RUN = Duration.ofSeconds(60);

    /** Fewer than this, and a few inserts by others could make a table forget a token. */
    private static final int MIN_WINDOW = 100;

    private static final Pattern WINDOW = Pattern.compile("non_replicated_deduplication_window = (\\d+)");

    private final ClickHouse server;
    private final Table table;
    private final Replicas replicas;

    public TargetWriter(ClickHouse server, Table table) {
        this.server = server;
        this.table = table;
        this.replicas = new Replicas(server, table.target());
    }

    /**
     * Any failure leaves the outcome unknown.
     *
     * @param token the deduplication token and query id. Never use one for two different sets of rows
     * @param deadline on the server's clock; the server refuses rows that reach it later
     */
    public void insert(RowBinaryWriter rows, String token, Instant deadline) {
        InsertSettings settings =
                new InsertSettings().setDeduplicationToken(token).setQueryId(token);
        Map.of(
                        "async_insert", "0",
                        "input_format_null_as_default", "0",
                        "insert_deduplicate", "1",
                        "deduplicate_blocks_in_dependent_materialized_views", "1",
                        "materialized_views_ignore_errors", "0",
// Each row that is sent is then in a part, which lets the sink tell its own parts from others.
"optimize_on_insert", "0",
                        // History spans any number of partitions, and no retry would help.
                        "max_partitions_per_insert_block", "0",
                        "max_execution_time", Long.toString(MAX_RUN.toSeconds()),
                        "timeout_overflow_mode", "throw",
                        "max_insert_threads", "1")
                .forEach(settings::serverSetting);
        if (replicas.isReplicated()) {
            // An insert that was acknowledged then outlives the replica that took it.
            settings.serverSetting("insert_quorum", "auto");
        }
        settings.setNetworkTimeout(MAX_RUN.toSeconds() * 2, ChronoUnit.SECONDS);
        String into = """
                      %s (%s, _version, _deleted) SELECT * FROM input(%s)
                      WHERE throwIf(toUnixTimestamp64Milli(now64(3)) > %s, 'the insert is past its deadline') = 0""".formatted(
                ClickHouseSql.name(table.target()),
                ClickHouseSql.names(table.columns()),
                ClickHouseSql.literal(ClickHouseSql.structure(table.columns()) + ", _version UInt128, _deleted UInt8"),
                deadline.toEpochMilli());
        server.insert(into, settings, rows);
    }

    /** Whether an insert can no longer add a row. It may be running on another replica, out of sight. */
    public boolean isOver(String token, Instant deadline) {
        if (!server.now().isAfter(replicas.exist() ? deadline.plus(MAX_RUN).plusSeconds(10) : deadline.plusMillis(200))) {
            return false;
        }
        return server.rows("KILL QUERY WHERE query_id = " + ClickHouseSql.literal(token) + " ASYNC")
                .isEmpty();
    }

    /** Whether the table feeds materialized views, and it and all that they write to drop an insert that they have had. */
    public boolean viewsCanCatchUp() {
        List<JsonNode> fed = new ArrayList<>();
        collect(table.target().database(), table.target().table(), fed);
        return fed.size() > 1
                && fed.stream().map(found -> found.get(0).asText()).allMatch(TargetWriter::remembersTokens);
    }

    private void collect(String database, String name, List<JsonNode> fed) {
        List<JsonNode> found =
                server.rows("""
                SELECT engine_full, dependencies_database, dependencies_table, engine,
                       extractGroups(create_table_query, '^CREATE MATERIALIZED VIEW \\\\S+ TO (\\\\w+)\\\\.(\\\\w+) ')
                FROM system.tables WHERE %s""".formatted(ClickHouseSql.isTable("name", new TargetName(database, name))));
        for (JsonNode row : found) {
            if (row.get(4).size() == 2) {
                collect(row.get(4).get(0).asText(), row.get(4).get(1).asText(), fed);
            } else {
                fed.add(row);
            }
            for (int i = 0; i < row.get(1).size(); i++) {
                collect(row.get(1).get(i).asText(), row.get(2).get(i).asText(), fed);
            }
        }
    }

    private static boolean remembersTokens(String engine) {
        Matcher window = WINDOW.matcher(engine);
        return hasReplicas(engine)
                ? !engine.contains(" replicated_deduplication_window")
                : window.find() && Long.parseLong(window.group(1)) >= MIN_WINDOW;
    }

    private static boolean hasReplicas(String engine) {
        return engine.startsWith("Replicated") || engine.startsWith("Shared");
    }
}
