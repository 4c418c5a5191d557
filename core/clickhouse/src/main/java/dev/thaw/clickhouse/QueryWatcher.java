package dev.thaw.clickhouse;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ServerException;
import com.clickhouse.client.api.query.GenericRecord;
import com.clickhouse.client.api.query.QuerySettings;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.liveness.Liveness;
import dev.thaw.protocol.liveness.Liveness.Reply;
import java.net.URI;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets a role's health tell a query that takes long from one that will never be answered. */
final class QueryWatcher {
    private static final int PROBE_SECONDS = 10;

    private final Client client;
    private final URI url;
    private volatile Liveness.CallWatcher calls;
    private final Set<String> hosts = ConcurrentHashMap.newKeySet();

    QueryWatcher(Client client, URI url) {
        this.client = client;
        this.url = url;
        this.calls = watcher(url);
    }

    private static Liveness.CallWatcher watcher(URI url) {
        return Liveness.watcher("ClickHouse", "Check that the server at " + url + " is up, and the network.");
    }

    /** From now on, queries count for the calling thread's run. */
    void adopt() {
        calls = watcher(url);
    }

    Liveness.Watched watch(String queryId) {
        return calls.begin(() -> probe(queryId));
    }

    private Reply probe(String queryId) {
        QuerySettings settings = new QuerySettings().serverSetting("use_query_cache", "0");
        settings.setNetworkTimeout(PROBE_SECONDS, ChronoUnit.SECONDS);
        try {
            GenericRecord row = client.queryAll(
                            "SELECT hostName(), count() FROM system.processes WHERE query_id = "
                                    + ClickHouseSql.literal(queryId),
                            settings)
                    .get(0);
            hosts.add(row.getString(1));
            // Behind a load balancer, the query may be running on a replica that this probe did not reach.
            return row.getLong(2) > 0 || hosts.size() > 1 ? Reply.WORKING_ON_IT : Reply.NOT_WORKING_ON_IT;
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
