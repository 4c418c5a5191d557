package dev.thaw.cli;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.Bridge;
import dev.thaw.core.role.Role;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.role.RoleRunner;
import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Forwarder;
import dev.thaw.monitor.Prober;
import dev.thaw.monitor.StreamsRunner;
import dev.thaw.monitor.http.Endpoint;
import dev.thaw.monitor.http.HttpSettings;
import dev.thaw.monitor.view.StatusFeed;
import dev.thaw.sink.clickhouse.ClickHouseSink;
import dev.thaw.sink.snowflake.SnowflakeSink;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The roles that one process plays, and its HTTP server. */
public final class Roles implements AutoCloseable {
    private final List<RoleRunner> runners = new ArrayList<>();
    private final @Nullable StreamsRunner streams;
    private final Endpoint endpoint;
    private final Optional<StatusFeed> feed;

    /** Fails at once on a wrong password or address. Once started, the roles wait out any outage. */
    public Roles(Context context, Set<RoleName> names, List<Table> tables) {
        if (!Collections.disjoint(names, Set.of(RoleName.BRIDGE, RoleName.SINK_SNOWFLAKE, RoleName.PARITY_MONITOR))) {
            context.snowflake("run").close();
        }
        if (!Collections.disjoint(names, Set.of(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE, RoleName.PARITY_MONITOR))) {
            context.clickhouse("run").close();
        }
        context.migration().registry().ping();
        endpoint = new Endpoint(HttpSettings.of(context.config().http(), context.environment()));
        streams = names.contains(RoleName.PARITY_MONITOR)
                ? new StreamsRunner(context.migration(), context.config().gate().maxLag())
                : null;
        names.forEach(name -> runners.add(new RoleRunner(context.migration(), name, role(context, name), tables)));
        feed = runners.stream()
                .filter(runner -> runner.name() == RoleName.PARITY_MONITOR)
                .findFirst()
                .map(monitor -> new StatusFeed(
                        context.migration(),
                        context.config().gate(),
                        tables,
                        () -> monitor.health().keySet()));
        endpoint.serve(context.config().name(), runners, feed);
    }

    /** Where the page is, if this process is a monitor, with {@code health} and {@code metrics} beside it. */
    public URI address() {
        return endpoint.address();
    }

    private Role role(Context context, RoleName name) {
        return switch (name) {
            case BRIDGE -> new Bridge(context.config(), context.environment());
            case SINK_CLICKHOUSE -> new ClickHouseSink(context.environment());
            case SINK_SNOWFLAKE -> new SnowflakeSink(context.environment());
            case PARITY_MONITOR -> new Prober(context.environment(), requireNonNull(streams));
            case FORWARDER -> new Forwarder();
        };
    }

    /** Starts to stop every role at once. */
    void stop() {
        runners.forEach(RoleRunner::stop);
        if (streams != null) {
            streams.stop();
        }
    }

    @Override
    public void close() {
        stop();
        endpoint.close();
        feed.ifPresent(StatusFeed::close);
        if (streams != null) {
            streams.close();
        }
        runners.forEach(RoleRunner::close);
    }
}
