package dev.thaw.clickhouse.insert;

import static java.util.Map.entry;

import com.clickhouse.client.api.DataStreamWriter;
import com.clickhouse.client.api.insert.InsertSettings;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.ServerErrors;
import dev.thaw.clickhouse.parts.Part;
import dev.thaw.clickhouse.parts.TargetParts;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.core.ThawException;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Inserts batches, each with a deadline, since Kafka cannot fence an HTTP request. */
public final class TargetWriter implements TargetInserts {
    /** How long the server lets an insert run once it has begun. */
    private static final Duration MAX_RUN = Duration.ofSeconds(60);

    private static final Map<String, String> SETTINGS = Map.ofEntries(
            entry("async_insert", "0"),
            entry("insert_allow_materialized_columns", "1"),
            entry("input_format_null_as_default", "0"),
            entry("insert_deduplicate", "1"),
            entry("deduplicate_blocks_in_dependent_materialized_views", "1"),
            entry("materialized_views_ignore_errors", "0"),
            // Each row that is sent is then in a part, which lets the sink tell its own parts from others.
            entry("optimize_on_insert", "0"),
            // History spans any number of partitions, and no retry would help.
            entry("max_partitions_per_insert_block", "0"),
            entry("timeout_overflow_mode", "throw"),
            // Otherwise a Distributed table acknowledges rows that no shard has yet.
            entry("distributed_foreground_insert", "1"),
            entry("skip_unavailable_shards", "0"),
            entry("max_insert_threads", "1"));

    /** Readers get a block whole. These are above any batch, whatever the user's profile says. */
    private static final Map<String, String> ONE_BLOCK =
            Map.of("min_insert_block_size_rows", "20000000", "min_insert_block_size_bytes", "4000000000");

    /** A smaller insert makes a part that costs more to merge than it saves. */
    private static final int PIECE_ROWS = 50_000;

    private final ClickHouse server;
    private final Table table;
    private final Replicas replicas;
    private final TargetParts parts;
    private final int atOnce;

    public TargetWriter(ClickHouse server, Table table) {
        this(server, table, 1);
    }

    /** @param atOnce the most inserts that a batch goes in */
    public TargetWriter(ClickHouse server, Table table, int atOnce) {
        this.atOnce = atOnce;
        this.server = server;
        this.table = table;
        this.parts = new TargetParts(server, table);
        this.replicas = new Replicas(server, table.target());
    }

    @Override
    public int piecesFor(int rows) {
        int pieces = Math.min(atOnce, rows / PIECE_ROWS);
        return pieces > 1 && !hasReplicas() && views().isEmpty() ? pieces : 1;
    }

    @Override
    public void insert(RowBinaryWriter rows, int pieces, String token, Instant deadline) {
        if (pieces == 1) {
            insert(rows, token, deadline);
            return;
        }
        Waiting.result(CompletableFuture.allOf(IntStream.range(0, pieces)
                .mapToObj(piece -> CompletableFuture.runAsync(
                        () -> send(out -> rows.writeTo(out, piece, pieces), token + "-" + piece, deadline),
                        Waiting.daemon("insert into " + table.target())))
                .toArray(CompletableFuture<?>[]::new)));
    }

    @Override
    public void insert(RowBinaryWriter rows, String token, Instant deadline) {
        try {
            send(rows::writeTo, token, deadline);
        } catch (ThawException e) {
            // A shard may go on after the server that passes the rows on has given up.
            throw table.sharding() == null && ServerErrors.isPlainRefusal(e) ? new InsertRefusedException(e) : e;
        }
    }

    private void send(DataStreamWriter rows, String token, Instant deadline) {
        InsertSettings settings =
                new InsertSettings().setDeduplicationToken(token).setQueryId(token);
        settings(MAX_RUN).forEach(settings::serverSetting);
        ONE_BLOCK.forEach(settings::serverSetting);
        settings.setNetworkTimeout(MAX_RUN.toSeconds() * 2, ChronoUnit.SECONDS);
        String into = "%s (%s, _version, _deleted) SELECT * FROM input(%s) WHERE %s"
                .formatted(
                        ClickHouseSql.name(table.target()),
                        ClickHouseSql.names(table.columns()),
                        ClickHouseSql.literal(
                                ClickHouseSql.structure(table.columns()) + ", _version UInt128, _deleted UInt8"),
                        before(deadline));
        server.insert(into, settings, rows);
    }

    /** A condition that fails a statement which begins too late. */
    static String before(Instant deadline) {
        return "throwIf(toUnixTimestamp64Milli(now64(3)) > " + deadline.toEpochMilli()
                + ", 'the insert is past its deadline') = 0";
    }

    Map<String, String> settings(Duration maxRun) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.put("max_execution_time", Long.toString(maxRun.toSeconds()));
        if (replicas.isReplicated()) {
            // An insert that was acknowledged then outlives the replica that took it.
            settings.put("insert_quorum", "auto");
        }
        return settings;
    }

    @Override
    public boolean isOver(String token, Instant deadline) {
        return isOver(token, deadline, MAX_RUN);
    }

    boolean isOver(String token, Instant deadline, Duration maxRun) {
        if (!server.now()
                .isAfter(replicas.exist() ? deadline.plus(maxRun).plusSeconds(10) : deadline.plusMillis(200))) {
            return false;
        }
        // A shard lists its part of an insert before it is sent any row. So once the statement itself has ended, a
        // second look misses none.
        return hasEnded(token) && (table.sharding() == null || hasEnded(token));
    }

    private boolean hasEnded(String token) {
        String kill = "KILL QUERY WHERE startsWith(query_id, %1$s) OR startsWith(initial_query_id, %1$s) ASYNC"
                .formatted(ClickHouseSql.literal(token));
        return Stream.concat(Stream.of(server), Cluster.nodes(server, table).stream())
                .distinct()
                .allMatch(node -> node.rows(kill).isEmpty());
    }

    @Override
    public boolean hasReplicas() {
        return replicas.exist();
    }

    @Override
    public Instant now() {
        return server.now();
    }

    @Override
    public TargetParts.Listing parts() {
        return parts.list();
    }

    @Override
    public Optional<DependentViews> views() {
        return Optional.of(DependentViews.of(server, table)).filter(DependentViews::any);
    }

    @Override
    public void dropRepeats(List<Part> repeats) {
        parts.dropRepeats(repeats);
    }

    @Override
    public Optional<WindowTable> createWindowTable() {
        return ScratchWindowTable.create(server, table);
    }

    @Override
    public Optional<WindowTable> findWindowTable(String id) {
        return ScratchWindowTable.find(server, table, id);
    }
}
