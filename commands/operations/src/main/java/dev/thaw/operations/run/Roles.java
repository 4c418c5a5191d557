package dev.thaw.operations.run;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.Bridge;
import dev.thaw.bridge.SourceProbe;
import dev.thaw.bridge.SplitWorker;
import dev.thaw.core.config.Environment;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.monitor.MonitorProbe;
import dev.thaw.monitor.ParityMonitor;
import dev.thaw.monitor.StreamsRunner;
import dev.thaw.monitor.Trimmer;
import dev.thaw.monitor.page.PageFiles;
import dev.thaw.monitor.page.ParityMetrics;
import dev.thaw.monitor.view.StatusFeed;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.SchemaFollower;
import dev.thaw.protocol.Migration;
import dev.thaw.relay.Forwarder;
import dev.thaw.relay.Relay;
import dev.thaw.relay.RelayProbes;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.http.Endpoint;
import dev.thaw.runtime.role.Probe;
import dev.thaw.runtime.role.Role;
import dev.thaw.runtime.role.RoleRunner;
import dev.thaw.runtime.role.SplitRunner;
import dev.thaw.sink.clickhouse.ClickHouseSink;
import dev.thaw.sink.clickhouse.TargetProbe;
import dev.thaw.sink.snowflake.MergeProbe;
import dev.thaw.sink.snowflake.SnowflakeSink;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The roles that one process plays, and its HTTP server. */
public final class Roles implements AutoCloseable {
    private final Context context;
    private final int tablesWanted;
    private final List<RoleRunner> runners = new ArrayList<>();
    private final @Nullable StreamsRunner streams;
    private final Bridge bridge;
    private final Optional<SplitRunner> splits;
    private final Endpoint endpoint;
    private final Optional<StatusFeed> feed;
    private final Optional<Trimmer> trimmer;
    private volatile int tablesServed;

    /** Starts the roles, which wait out any outage. */
    public Roles(Context context, Set<RoleName> names, List<Table> tables) {
        this(context, tables.stream().map(context.config()::table).toList(), names);
        serve(tables);
    }

    /** Starts only the HTTP server, which calls the roles waiting until they {@link #serve} all of these tables. */
    public Roles(Context context, List<TableConfig> wanted, Set<RoleName> names) {
        this.context = context;
        this.tablesWanted = wanted.size();
        Migration migration = context.migration();
        GateLimits limits = context.config().gate();
        endpoint = new Endpoint(context.config().http().in(context.environment()));
        streams = names.contains(RoleName.PARITY_MONITOR)
                ? new StreamsRunner(migration, context.kafka(), limits.maxLag())
                : null;
        bridge = new Bridge(migration, context.environment(), table -> Bridge.Settings.of(context.config(), table));
        names.forEach(name -> runners.add(new RoleRunner(
                migration,
                context.kafka(),
                name,
                role(name),
                probe(name),
                context.config().lanesPerRole())));
        splits = names.contains(RoleName.BRIDGE)
                ? Optional.of(new SplitRunner(migration, bridge.splitWorker(), SplitWorker.perInstance()))
                : Optional.empty();
        Optional<RoleRunner> monitor = runners.stream()
                .filter(runner -> runner.name() == RoleName.PARITY_MONITOR)
                .findFirst();
        monitor.ifPresent(runner -> runner.dependOn(requireNonNull(streams)::problem));
        feed = monitor.map(runner -> new StatusFeed(migration, wanted, context.config(), names, runner::working));
        trimmer = monitor.map(runner -> new Trimmer(
                migration, context.config().trimEvery(), () -> runner.health().keySet()));
        trimmer.ifPresent(Trimmer::start);
        endpoint.serve(
                context.name(),
                runners,
                this::hasAllTables,
                feed.map(status -> PageFiles.routes(status::snapshot)).orElse(Map.of()),
                metrics -> feed.ifPresent(status -> new ParityMetrics(metrics).add(status.snapshot())));
    }

    /** @param all the tables served so far, and any new ones */
    public void serve(List<Table> all) {
        tablesServed = all.size();
        runners.forEach(runner -> runner.add(all));
        splits.ifPresent(runner -> runner.serve(all));
        if (streams != null) {
            streams.start();
        }
    }

    public boolean hasAllTables() {
        return tablesServed >= tablesWanted;
    }

    /** Where the page is, if this process is a monitor, with {@code health} and {@code metrics} beside it. */
    public URI address() {
        return endpoint.address();
    }

    private Probe probe(RoleName name) {
        Migration migration = context.migration();
        Config config = context.config();
        return switch (name) {
            case BRIDGE -> new SourceProbe(migration, context.environment(), config);
            case SINK_CLICKHOUSE ->
                new TargetProbe(migration, context.environment(), config.gate().maxLag());
            case SINK_SNOWFLAKE -> new MergeProbe(migration.clock(), SnowflakeSink.Settings.of(config));
            case PARITY_MONITOR -> new MonitorProbe(migration, context.kafka(), config, context.environment());
            case FORWARDER -> RelayProbes.forwarder();
            case RELAY -> RelayProbes.relay(context.kafka());
        };
    }

    private Role role(RoleName name) {
        Migration migration = context.migration();
        Environment environment = context.environment();
        return switch (name) {
            case BRIDGE -> new SchemaFollower(context, bridge);
            case SINK_CLICKHOUSE ->
                new ClickHouseSink(migration, environment, ClickHouseSink.Settings.of(context.config()));
            case SINK_SNOWFLAKE ->
                new SnowflakeSink(migration, environment, SnowflakeSink.Settings.of(context.config()));
            case PARITY_MONITOR -> new ParityMonitor(migration, environment, requireNonNull(streams));
            case FORWARDER -> new Forwarder(migration);
            case RELAY ->
                new Relay(
                        migration,
                        context.registry(),
                        environment,
                        context.config().gate().quietFor());
        };
    }

    /** Starts to stop every role at once. */
    public void stop() {
        runners.forEach(RoleRunner::stop);
        splits.ifPresent(SplitRunner::stop);
        trimmer.ifPresent(Trimmer::stop);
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
        splits.ifPresent(SplitRunner::close);
    }
}
