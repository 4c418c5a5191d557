package dev.thaw.sink.snowflake;

import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Pool;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.progress.TruncationGuard;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceMerger;
import dev.thaw.snowflake.SourceWriter;
import java.time.Duration;
import java.util.Optional;

/** Merges the live log into Snowflake, up to the marker of a cutover. After a rollback it goes on from there. */
public record SnowflakeSink(Migration migration, Pool<Snowflake> sessions, Settings settings) implements Role {
    /** In place of the session of a run that has ended with no transaction open. Another table may have that session now. */
    private static final String NO_SESSION = "";

    public SnowflakeSink(Migration migration, Environment environment, Settings settings) {
        this(migration, Snowflake.pool(environment, migration.name() + ":sink-snowflake"), settings);
    }

    /**
     * The first two are as in the config.
     *
     * @param partKeys how many keys the sink holds in memory, and {@code batchKeys} about how many one commit may have
     */
    public record Settings(Duration interval, Duration settle, int partKeys, long batchKeys) {
        private static final int PART_KEYS = 30_000;

        /** The bridge cannot split a commit, and needs about this much for each of its keys. */
        private static final int BYTES_PER_KEY = 600;

        /** The commits of all tables together then fit into a quarter of a heap like this one. */
        public static Settings of(Config config) {
            long written = config.tables().stream()
                    .filter(table -> table.writers() == Writers.KAFKA)
                    .count();
            return new Settings(
                    config.interval(),
                    config.settle(),
                    PART_KEYS,
                    Runtime.getRuntime().maxMemory()
                            / 4
                            / BYTES_PER_KEY
                            / Math.max(1, Math.min(written, config.lanesPerRole())));
        }
    }

    @Override
    public void run(Lease lease, TableControl control) {
        try (FencedWriter writer = migration.fence(control.table(), RoleName.SINK_SNOWFLAKE)) {
            sessions.use(session -> run(lease, control, writer, session));
        }
    }

    private void run(Lease lease, TableControl control, FencedWriter writer, Snowflake session) {
        Table table = control.table();
        Optional<SnowflakeProgress> earlier = migration.progress(table).getSettled(ProgressStore.SNOWFLAKE);
        earlier.map(SnowflakeProgress::session)
                .filter(id -> !id.equals(NO_SESSION))
                .ifPresent(session::abortTransactionsOf);
        Catalog catalog = new Catalog(session, table.source());
        catalog.requireWritable(table);
        PositionTable positions = new PositionTable(session, migration.name(), table);
        SnowflakeProgress start = new SnowflakeProgress(
                positions.read(),
                null,
                session.sessionId(),
                catalog.hasCheckConstraints(),
                earlier.map(SnowflakeProgress::deadLetters).orElse(0L));
        SnowflakeProgress last = run(lease, control, writer, new SourceWriter(session, table, positions), start);
        writer.commit(migration
                .progress(table)
                .record(
                        ProgressStore.SNOWFLAKE,
                        new SnowflakeProgress(
                                last.applied(), last.stoppedAt(), NO_SESSION, last.constrained(), last.deadLetters())));
    }

    @Override
    public void close() {
        sessions.close();
    }

    /** The same over connections that are open already. Returns the progress that it ended at. */
    public SnowflakeProgress run(
            Lease lease, TableControl control, FencedWriter writer, SourceMerger source, SnowflakeProgress start) {
        Table table = control.table();
        ProgressStore store = migration.progress(table);
        TruncationGuard guard = new TruncationGuard(migration.broker(), store, RoleName.SINK_SNOWFLAKE);
        ProgressReporter reporter =
                new ProgressReporter(writer, store, guard, migration.rulings(), migration.topics(table));
        try (LiveLog log = migration.liveLog(table, start.applied())) {
            var inputs = new MergeLoop.Inputs(
                    migration.controlLog(), log, migration.logEnd(table), migration.validator(control));
            return new MergeLoop(inputs, source, reporter, start, settings, migration.clock()).run(lease);
        }
    }
}
