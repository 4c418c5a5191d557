package dev.thaw.clickhouse;

import com.clickhouse.client.api.ServerException;
import dev.thaw.core.ThawException;
import dev.thaw.core.ThawException.Kind;
import dev.thaw.model.Formats;
import dev.thaw.protocol.Failures;
import dev.thaw.tls.TlsTrust;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Set;

/** What the failures of ClickHouse's client mean. */
public final class ServerErrors {
    private static final Set<Integer> SIGN_IN_REFUSED = Set.of(192, 193, 194, 516);
    private static final Set<Integer> MISCONFIGURED = Set.of(60, 81, 164, 497);

    /** A shard or the Keeper is away, a replica is behind or read-only, or a quorum is not reached yet. */
    private static final Set<Integer> DELAYED = Set.of(32, 209, 210, 242, 279, 285, 286, 289, 319, 999);

    /** A lack of rights, memory, replicas or room, or a table that is read-only. None leaves a write going on anywhere. */
    private static final Set<Integer> PLAIN_REFUSALS = Set.of(60, 81, 164, 202, 241, 242, 243, 252, 285, 286, 497, 516);

    private static final int REPLICA_BEHIND = 289;
    private static final int ACCESS_DENIED = 497;

    private ServerErrors() {}

    static boolean isReplicaBehind(Throwable failure) {
        return code(failure) == REPLICA_BEHIND;
    }

    public static boolean isDenied(Throwable failure) {
        return code(failure) == ACCESS_DENIED;
    }

    /** Whether the server has answered that it ended the statement. A part of it may have been done. */
    public static boolean isPlainRefusal(Throwable failure) {
        return PLAIN_REFUSALS.contains(code(failure));
    }

    /** Whether the server took the connection, and did not answer in time. */
    static boolean isSilence(Throwable failure) {
        return Failures.root(failure) instanceof SocketTimeoutException timeout
                && String.valueOf(timeout.getMessage()).startsWith("Read");
    }

    /** Whether the failure is the network's or a proxy's, and no answer of the server's. */
    public static boolean isUnanswered(Throwable failure) {
        return code(failure) == ServerException.CODE_UNKNOWN;
    }

    private static int code(Throwable failure) {
        return failure.getCause() instanceof ServerException server ? server.getCode() : ServerException.CODE_UNKNOWN;
    }

    static ThawException explain(URI url, Exception failure) {
        if (TlsTrust.isRefused(failure)) {
            return TlsTrust.refusal("ClickHouse at " + url, "CLICKHOUSE_CA_FILE", failure);
        }
        if (!(failure instanceof ServerException server) || server.getCode() == ServerException.CODE_UNKNOWN) {
            return ThawException.unavailable(
                    "Cannot reach ClickHouse at " + url + " ("
                            + Failures.rootMessage(failure)
                            + "). Check CLICKHOUSE_URL or CLICKHOUSE_HOST, and that the server is up.",
                    failure);
        }
        if (SIGN_IN_REFUSED.contains(server.getCode())) {
            return ThawException.misconfigured(
                    "ClickHouse at " + url + " refused the sign-in. Check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD.",
                    failure);
        }
        String message =
                String.valueOf(server.getMessage()).replaceAll("\\s+", " ").replaceFirst(" \\((version|queryId).*", "");
        Kind kind = MISCONFIGURED.contains(server.getCode()) ? Kind.MISCONFIGURED : Kind.REFUSED;
        return new ThawException(
                DELAYED.contains(server.getCode()) ? Kind.UNAVAILABLE : kind,
                "ClickHouse: " + Formats.excerpt(message, 600)
                        + (server.getCode() == ACCESS_DENIED
                                ? " `thaw init --print` lists the grants that Thaw needs."
                                : ""),
                failure);
    }
}
