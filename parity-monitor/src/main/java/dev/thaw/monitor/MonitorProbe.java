package dev.thaw.monitor;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.parts.TargetStates;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Hazard;
import dev.thaw.model.Intervals;
import dev.thaw.model.Pool;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.TopicSpec;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.reconcile.hazard.HazardFinder;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.reconcile.hazard.ViewAuditor;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.Probe;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Finds the tables that have a checkpoint to read at, and looks for the hazards of all tables at once. */
public final class MonitorProbe implements Probe {
    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(5);

    /** The gate goes by a search for 30 s at the least. */
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(20);

    private static final int TABLES_PER_SECOND = 10;

    private final Migration migration;
    private final KafkaClients kafka;
    private final Config config;
    private final Environment environment;
    private final Pool<ClickHouse> servers;
    private final Stopwatch sinceSearch;
    private final ViewAuditor views;
    private Map<TargetName, Long> unchanged = Map.of();
    private Instant searchedAt = Instant.EPOCH;

    public MonitorProbe(Migration migration, KafkaClients kafka, Config config, Environment environment) {
        this.migration = migration;
        this.kafka = kafka;
        this.config = config;
        this.environment = environment;
        this.servers = ClickHouse.pool(environment, migration.name() + ":parity-monitor");
        this.views = new ViewAuditor(migration.clock());
        this.sinceSearch = new Stopwatch(migration.clock());
    }

    @Override
    public void look(Survey survey, List<TableControl> tables) {
        Duration pause = Intervals.atRate(tables.size(), TABLES_PER_SECOND, SHORTEST_PAUSE, LONGEST_PAUSE);
        if (sinceSearch.hasRun(pause)
                || !tables.stream().map(TableControl::target).allMatch(unchanged::containsKey)) {
            servers.use(server -> search(
                    server, survey, tables.stream().map(TableControl::table).toList()));
            sinceSearch.restart();
        }
    }

    @Override
    public Goal goal(Survey survey, TableControl control) {
        ProgressStore store = survey.progress(control.table());
        Checkpoint checkpoint = ledger(control).checkpoint();
        String mark = store.get(ProgressStore.TARGET).map(TargetWatch::mark).orElse(null);
        // A task that had to wait for the sink would keep its lane from the others.
        if (checkpoint == null
                || mark == null
                || store.get(ProgressStore.CLICKHOUSE)
                        .filter(sink -> sink.settled().reached(checkpoint))
                        .isEmpty()) {
            return Goal.NONE;
        }
        long readings = ledger(control).readings();
        return later -> {
            Ledger ledger = ledger(control);
            Ledger.Proof proof = ledger.proof();
            return proof != null
                    && proof.checkpoint().number() >= checkpoint.number()
                    && (ledger.accountsFor(mark) || ledger.readings() > readings);
        };
    }

    @Override
    public Optional<Long> unchanged(Survey survey, TableControl control) {
        return Optional.ofNullable(unchanged.get(control.target()));
    }

    @Override
    public Instant unchangedAt() {
        return searchedAt;
    }

    private Ledger ledger(TableControl control) {
        return Ledger.of(migration.verdicts(), control.target());
    }

    /** A table's hazards are written only when they change. */
    private void search(ClickHouse server, Survey survey, List<Table> tables) {
        Instant now = migration.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        Set<TargetName> withViews = TargetStates.withDependents(server, tables);
        Durability topics = new Durability(
                kafka,
                tables.stream()
                        .flatMap(table -> specs(table).stream())
                        .distinct()
                        .toList());
        Map<String, List<Hazard>> byTopic = topics.hazardsByTopic();
        Optional<String> ofCluster = topics.remark();
        Map<TargetName, Long> found = new HashMap<>();
        List<Future<?>> writes = new ArrayList<>();
        for (Table table : tables) {
            ProgressStore store = survey.progress(table);
            Stream<Hazard> hazards = Stream.of(
                            withViews.contains(table.target())
                                    ? views.hazards(server, table, store)
                                    : List.<Hazard>of(),
                            specs(table).stream()
                                    .flatMap(spec -> byTopic.getOrDefault(spec.name(), List.of()).stream())
                                    .toList(),
                            HazardFinder.writtenEarly(kafka, migration.topics(table), table, store))
                    .flatMap(List::stream);
            List<String> problems = HazardFinder.describe(
                    hazards.distinct(),
                    new PolicyAuditor(store, config.policyRules(table), table),
                    () -> new Snowflake(environment, migration.name() + ":parity-monitor"));
            List<String> remarks = HazardFinder.remarks(ofCluster, store, now);
            Hazards stored = store.get(ProgressStore.HAZARDS)
                    .filter(last ->
                            last.found().equals(problems) && last.remarks().equals(remarks))
                    .orElse(null);
            if (stored == null) {
                writes.add(kafka.send(store.record(ProgressStore.HAZARDS, new Hazards(now, problems, remarks))));
            }
            found.put(table.target(), (stored == null ? now : stored.at()).toEpochMilli());
        }
        writes.forEach(Waiting::result);
        unchanged = found;
        searchedAt = now;
    }

    private List<TopicSpec> specs(Table table) {
        return HazardFinder.specs(migration.topics(table), table);
    }

    @Override
    public void close() {
        servers.close();
    }
}
