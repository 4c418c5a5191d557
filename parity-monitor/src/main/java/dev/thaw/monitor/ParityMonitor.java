package dev.thaw.monitor;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Pool;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.reconcile.hazard.InputAuditor;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;

/** The monitor's work on one table: it reads both warehouses at each checkpoint. */
public final class ParityMonitor implements Role {
    private final Migration migration;
    private final StreamsRunner streams;
    private final Pool<Snowflake> sessions;
    private final Pool<ClickHouse> servers;

    public ParityMonitor(Migration migration, Environment environment, StreamsRunner streams) {
        String purpose = migration.name() + ":parity-monitor";
        this.migration = migration;
        this.streams = streams;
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
            InputAuditor inputs = new InputAuditor(store, table, migration.clock());
            Prober prober = new Prober(
                    lease,
                    store,
                    () -> migration.controlLog().recent(table.target()),
                    reconciler,
                    () -> inputs.keepCurrent(snowflake));
            while (lease.isActive()) {
                streams.requireRunning();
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
