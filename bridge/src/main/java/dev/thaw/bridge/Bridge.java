package dev.thaw.bridge;

import dev.thaw.bridge.connector.EmbeddedConnector;
import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.bridge.source.ChangeStream;
import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.bridge.source.SourceReader;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.clickhouse.schema.ReadersView;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Pool;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildPause;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.ChangeTracking;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceHistory;
import dev.thaw.snowflake.SourceRows;
import dev.thaw.snowflake.SourceTable;
import dev.thaw.snowflake.Stage;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Brings to ClickHouse what only Snowflake has: a {@link Snapshot}, and then, through the backlog, the changes that the connector reads. */
public final class Bridge implements Role {
    private final Migration migration;
    private final Function<Table, Settings> settingsOf;
    private final Pool<Snowflake> sessions;
    private final Pool<ClickHouse> servers;
    private final SplitWorker splitWorker;

    /**
     * All but the last are as in the config.
     *
     * @param listBytes the most that the rows in one dead letter of held changes may take
     */
    public record Settings(
            Duration interval,
            Duration settle,
            int backfillRate,
            int splitRows,
            @Nullable SourceName stage,
            int listBytes) {
        public static Settings of(Config config, Table table) {
            return new Settings(
                    config.interval(table.target()),
                    config.settle(),
                    config.backfillRate(),
                    config.splitRows(),
                    config.table(table).stage(),
                    4 << 20);
        }
    }

    /** What the bridge reads, what it loads the snapshot with, and what lets the readers in afterwards. */
    public record Sources(
            SourceHistory history,
            ChangeStream changes,
            SourceRows snowflake,
            TargetRows clickhouse,
            Function<SourceName, Stage> stages,
            SplitLoader splits,
            Runnable openView) {}

    public Bridge(Migration migration, Environment environment, Function<Table, Settings> settingsOf) {
        this.migration = migration;
        this.settingsOf = settingsOf;
        this.sessions = Snowflake.pool(environment, migration.name() + ":bridge");
        this.servers = ClickHouse.pool(environment, migration.name() + ":bridge");
        this.splitWorker = new SplitWorker(migration, environment, settingsOf, sessions, servers);
    }

    public SplitWorker splitWorker() {
        return splitWorker;
    }

    @Override
    public void run(Lease lease, TableControl control) {
        try (FencedWriter writer = migration.fence(control.table(), RoleName.BRIDGE)) {
            sessions.use(snowflake -> servers.use(
                    clickhouse -> run(lease, control, writer, sources(control.table(), snowflake, clickhouse))));
        }
    }

    private Sources sources(Table table, Snowflake snowflake, ClickHouse clickhouse) {
        SourceName positions = table.writers() == Writers.KAFKA ? PositionTable.name(migration.name(), table) : null;
        SourceHistory history = new ChangeTracking(snowflake, table, positions);
        return new Sources(
                history,
                new EmbeddedConnector(snowflake, positions),
                new SourceTable(snowflake, table),
                new TargetTable(clickhouse, table),
                stage -> new Stage(snowflake, stage),
                splitWorker.loader(table, snowflake, clickhouse),
                new ReadersView(clickhouse, table)::open);
    }

    @Override
    public void close() {
        sessions.close();
        servers.close();
    }

    /** The same over connections that are open already. */
    public void run(Lease own, TableControl control, FencedWriter writer, Sources sources) {
        RebuildPause lease = new RebuildPause(migration, control, RoleName.BRIDGE, own);
        if (!lease.admits()) {
            return;
        }
        Table table = control.table();
        ProgressStore store = migration.progress(table);
        ControlLog controlLog = migration.controlLog();
        Settings settings = settingsOf.apply(table);
        try (LiveLog log = migration.liveLog(table);
                Reconciler reconciler = new Reconciler(migration, control, sources.snowflake, sources.clickhouse)) {
            BacklogWriter backlog = new BacklogWriter(
                    migration.decoder(control),
                    migration.topics(table),
                    writer,
                    store,
                    migration.heldLog(table),
                    lease);
            if (backlog.progress().window() == null) {
                store.get(ProgressStore.health(RoleName.BRIDGE))
                        .flatMap(health -> Heartbeat.of(migration.verdicts(), RoleName.BRIDGE, health, table.target()))
                        .flatMap(heartbeat -> heartbeat.extend(
                                table.target(), backlog.progress().checkpoint()))
                        .ifPresent(backlog::standUntil);
            }

            if (control.repairs().own() > backlog.progress().repaired()) {
                // A rebuild asks for such a repair. A tombstone from before it names a row by the old sorting key.
                backlog.restartWindow();
            }

            LostHistory lostHistory = new LostHistory(controlLog, backlog, reconciler);
            Backfill backfill = new Backfill(controlLog, store, table.target(), sources.openView);
            Pacer pacer = new Pacer(lease, store, controlLog, backlog, backfill, settings, migration.clock());
            Repairer repairer = new Repairer(controlLog, backlog, reconciler, sources.clickhouse, pacer);
            var inputs =
                    new WindowShipper.Inputs(log, migration.validator(control), sources.snowflake, settings.listBytes);
            DdlWatch ddl = new DdlWatch(migration.clock());
            Predicate<SourceOffset> isOutdated = offset -> {
                if (store.isHurried()) {
                    ddl.forget();
                }
                return ddl.isOutdated(sources.history.identity(), offset);
            };
            BridgeLoop loop =
                    new BridgeLoop(lease, controlLog, backlog, inputs, repairer, lostHistory, pacer, isOutdated);
            if (backlog.progress().checkpoint() == null) {
                try (SourceReader reader =
                        new SourceReader(sources.history, plan(control, backlog.progress()), migration.sleeper())) {
                    String folder = migration
                            .topics(table)
                            .stageFolder(control.defined().topicIds());
                    var planner = new SnapshotPlanner(backlog, sources, settings, folder, migration.clock());
                    if (!new Snapshot(lease, controlLog, planner, splitWorker)
                            .run(() -> reader.snapshotOffset(control.phaseSince()))) {
                        return;
                    }
                    // With no checkpoint to read on from, the reader's first event is a gap, which a comparison closes.
                    while (backlog.progress().checkpoint() == null && lease.isActive()) {
                        reader.next().ifPresent(loop);
                    }
                }
            }
            // Also if the lane has just been given up, since the table would need another for this alone.
            backfill.endIfDone(backlog.progress());
            if (loop.isActive()) {
                sources.changes.run(loop::isActive, plan(control, backlog.progress()), loop);
            }
        }
    }

    private ReadPlan plan(TableControl control, BridgeProgress progress) {
        Table table = control.table();
        Checkpoint last = progress.checkpoint();
        BridgeProgress.Window window = progress.window();
        return new ReadPlan(
                table,
                settingsOf.apply(table).settle,
                last == null ? null : last.offset(),
                window == null ? null : window.target().offset(),
                migration.progress(table).skipConfirmed(control));
    }
}
