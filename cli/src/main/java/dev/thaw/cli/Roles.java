package dev.thaw.cli;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.Bridge;
import dev.thaw.core.config.TableConfig;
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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The roles that one process plays, and its HTTP server. */
public final class Roles implements AutoCloseable {
    private final Context context;
    private final int tablesWanted;
    private final List<RoleRunner> runners = new ArrayList<>();
    private final @Nullable StreamsRunner streams;
    private final Endpoint endpoint;
    private final Optional<StatusFeed> feed;
    private volatile int tablesServed;

    /** Starts the roles, which wait out any outage. */
    public Roles(Context context, Set<RoleName> names, List<Table> tables) {
        this(context, configsOf(context, tables), names);
        serve(tables);
    }

    /** Starts only the HTTP server, which calls the roles waiting until they {@link #serve} all of these tables. */
    Roles(Context context, List<TableConfig> wanted, Set<RoleName> names) {
        this.context = context;
        this.tablesWanted = wanted.size();
        endpoint = new Endpoint(HttpSettings.of(context.config().http(), context.environment()));
        streams = names.contains(RoleName.PARITY_MONITOR)
                ? new StreamsRunner(context.migration(), context.config().gate().maxLag())
                : null;
        names.forEach(name -> runners.add(new RoleRunner(context.migration(), name, role(name), List.of())));
        Optional<RoleRunner> monitor = runners.stream()
                .filter(runner -> runner.name() == RoleName.PARITY_MONITOR)
                .findFirst();
        monitor.ifPresent(runner -> runner.dependOn(requireNonNull(streams)::problem));
        feed = monitor.map(runner -> new StatusFeed(
                context.migration(),
                wanted,
                context.config().gate(),
                () -> runner.health().keySet()));
        endpoint.serve(context.config().name(), runners, this::hasAllTables, feed.map(status -> status::snapshot));
    }

    private static List<TableConfig> configsOf(Context context, List<Table> tables) {
        return context.config().tables().stream()
                .filter(config -> tables.stream().map(Table::target).anyMatch(config.target()::equals))
                .toList();
    }

    /** @param all the tables served so far, and any new ones */
    void serve(List<Table> all) {
        tablesServed = all.size();
        runners.forEach(runner -> runner.add(all));
        if (streams != null) {
            streams.start();
        }
    }

    boolean hasAllTables() {
        return tablesServed >= tablesWanted;
    }

    /** Where the page is, if this process is a monitor, with {@code health} and {@code metrics} beside it. */
    public URI address() {
        return endpoint.address();
    }

    private Role role(RoleName name) {
        return switch (name) {
            case BRIDGE -> new Bridge(context.config(), context.environment());
            case SINK_CLICKHOUSE ->
                new ClickHouseSink(
                        context.environment(), context.config().gate().maxLag());
            case SINK_SNOWFLAKE -> new SnowflakeSink(context.environment());
            case PARITY_MONITOR -> new Prober(context.config(), context.environment(), requireNonNull(streams));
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
