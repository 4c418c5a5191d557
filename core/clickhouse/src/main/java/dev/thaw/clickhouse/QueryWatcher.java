package dev.thaw.clickhouse;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ServerException;
import com.clickhouse.client.api.query.GenericRecord;
import com.clickhouse.client.api.query.QuerySettings;
import dev.thaw.liveness.NoAnswerException;
import dev.thaw.liveness.ServerCall;
import dev.thaw.liveness.ServerCall.Reply;
import dev.thaw.protocol.Failures;
import java.net.URI;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells a query that takes long from one that will never be answered, and ends the wait for the latter. */
final class QueryWatcher {
    private static final int PROBE_SECONDS = 10;

    private final Client client;
    private final ServerCall.Server server;
    private final Set<String> hosts = ConcurrentHashMap.newKeySet();

    QueryWatcher(Client client, URI url) {
        this.client = client;
        this.server =
                new ServerCall.Server("ClickHouse", "Check that the server at " + url + " is up, and the network.");
    }

    /** @param discard closes a result that comes too late */
    <T> T await(String queryId, Supplier<T> request, Consumer<T> discard) {
        try {
            return new ServerCall(server, ServerCall.PATIENCE, () -> probe(queryId)).run(request, discard);
        } catch (NoAnswerException e) {
            // An insert must not go on sending rows that its caller believes to be its own again.
            client.cancelTransportRequest(queryId);
            throw e;
        }
    }

    private Reply probe(String queryId) {
        QuerySettings settings = new QuerySettings().serverSetting("use_query_cache", "0");
        settings.setNetworkTimeout(PROBE_SECONDS, ChronoUnit.SECONDS);
        try {
            GenericRecord row = client.queryAll(
                            "SELECT hostName(), count(), (SELECT count() FROM system.clusters WHERE NOT is_local)"
                                    + " FROM system.processes WHERE query_id = "
                                    + ClickHouseSql.literal(queryId),
                            settings)
                    .get(0);
            hosts.add(row.getString(1));
            // A load balancer may send every probe to another replica than the one that is busy with the query.
            boolean hasPeers = hosts.size() > 1 || row.getLong(3) > 0;
            return row.getLong(2) > 0 || hasPeers ? Reply.WORKING_ON_IT : Reply.NOT_WORKING_ON_IT;
        } catch (RuntimeException e) {
            // A refusal, as for a lack of rights or for too many queries, is an answer too.
            if (Failures.root(e) instanceof ServerException refusal
                    && refusal.getCode() != ServerException.CODE_UNKNOWN) {
                return Reply.WORKING_ON_IT;
            }
            throw e;
        }
    }
}
