package dev.thaw.clickhouse;

import com.clickhouse.client.api.ServerException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.table.TargetName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * Reads a table with every row that was inserted before the read, on whichever replica.
 *
 * <p>On a {@code Replicated} engine, {@code select_sequential_consistency} will not do: it hides each part after the
 * last quorum insert, such as a row that someone else added. So the replica is told to catch up, and the read then runs
 * in the same HTTP session. A session exists on one server only, which shows when a load balancer has picked another.
 */
public final class Replicas {
    /** The session is not on this server, or is not released yet. */
    private static final Set<Integer> NOT_IN_SESSION = Set.of(372, 373);

    private static final int TRIES = 50;

    private final ClickHouse server;
    private final TargetName table;
    private volatile String engine = "";

    public Replicas(ClickHouse server, TargetName table) {
        this.server = server;
        this.table = table;
    }

    /** Whether the engine is one of those that copy parts between servers. */
    public boolean isReplicated() {
        return engine().startsWith("Replicated");
    }

    /** Whether more than one server may be inserting, as in Cloud too. */
    public boolean exist() {
        return isReplicated() || engine().startsWith("Shared");
    }

    private String engine() {
        if (engine.isEmpty()) {
            engine = server.one("SELECT any(engine) FROM system.tables WHERE " + ClickHouseSql.isTable("name", table))
                    .asText();
        }
        return engine;
    }

    public List<JsonNode> rows(String sql) {
        return read(replica -> replica.rows(sql));
    }

    public long count(String from) {
        return rows("SELECT count() FROM " + from).get(0).get(0).asLong();
    }

    public <T> Cursor<T> binary(String sql, Function<RowBinaryReader, T> mapper) {
        return read(replica -> replica.binary(sql, mapper));
    }

    /** @param query runs one statement */
    private <T> T read(Function<ClickHouse, T> query) {
        if (!isReplicated()) {
            return query.apply(server);
        }
        ClickHouse session =
                server.with(Map.of("session_id", "thaw-" + UUID.randomUUID(), "select_sequential_consistency", "0"));
        session.execute("SYSTEM SYNC REPLICA " + ClickHouseSql.name(table) + " LIGHTWEIGHT");
        RetryPolicy<T> untilInSession = RetryPolicy.<T>builder()
                .handleIf(Replicas::isNotInSession)
                .withMaxAttempts(TRIES)
                .build();
        try {
            return Failsafe.with(untilInSession).get(() -> query.apply(session.with(Map.of("session_check", "1"))));
        } catch (ThawException e) {
            throw !isNotInSession(e)
                    ? e
                    : ThawException.unavailable(
                            "No read reached the replica of " + table
                                    + " that had caught up. Point CLICKHOUSE_URL at one replica, or make the load balancer keep sessions.",
                            e);
        }
    }

    private static boolean isNotInSession(Throwable failure) {
        return failure.getCause() instanceof ServerException server && NOT_IN_SESSION.contains(server.getCode());
    }
}
