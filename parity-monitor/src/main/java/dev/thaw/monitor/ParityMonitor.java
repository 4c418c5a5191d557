package dev.thaw.monitor;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Pool;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.reconcile.hazard.HazardFinder;
import dev.thaw.reconcile.hazard.InputAuditor;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.reconcile.hazard.ViewAuditor;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.util.function.Supplier;

/** The monitor's work on one table: it probes each checkpoint, and looks for hazards in between unless a lookout does. */
public final class ParityMonitor implements Role {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    private final Migration migration;
    private final KafkaClients kafka;
    private final Config config;
    private final StreamsRunner streams;
    private final Supplier<Snowflake> newSession;
    private final Pool<Snowflake> sessions;
    private final Pool<ClickHouse> servers;

    public ParityMonitor(
            Migration migration, KafkaClients kafka, Config config, Environment environment, StreamsRunner streams) {
        String purpose = migration.name() + ":parity-monitor";
        this.migration = migration;
        this.kafka = kafka;
        this.config = config;
        this.streams = streams;
        this.newSession = () -> new Snowflake(environment, purpose);
        this.sessions = Snowflake.pool(environment, purpose);
        this.servers = ClickHouse.pool(environment, purpose);
    }

    @Override
    public void run(Lease lease, TableControl control) {
        sessions.use(snowflake -> servers.use(clickhouse -> run(lease, control, snowflake, clickhouse)));
    }

    private void run(Lease lease, TableControl control, Snowflake snowflake, ClickHouse clickhouse) {
        Table table = control.table();
        ProgressStore store = migration.progress(table);
        try (Reconciler reconciler = new Reconciler(migration, control, snowflake, clickhouse)) {
            PolicyAuditor policies = new PolicyAuditor(store, config.policyRules(table), table);
            HazardFinder hazards = new HazardFinder(
                    clickhouse, kafka, migration.topics(table), policies, new ViewAuditor(migration.clock()));
            InputAuditor inputs = new InputAuditor(store, table, migration.clock());
            Prober prober = new Prober(
                    lease,
                    store,
                    () -> migration.controlLog().recent(table.target()),
                    reconciler,
                    () -> inputs.keepCurrent(snowflake));
            Stopwatch sinceLook = new Stopwatch(migration.clock());
            while (lease.isActive()) {
                streams.requireRunning();
                if (!lease.isTurn() && sinceLook.hasRun(BETWEEN_LOOKS)) {
                    hazards.look(migration.clock().instant(), newSession);
                    sinceLook.restart();
                }
                if (!prober.probe()) {
                    Waiting.sleep(Duration.ofMillis(100));
                }
            }
        }
    }

    @Override
    public void close() {
        sessions.close();
        servers.close();
    }
}
