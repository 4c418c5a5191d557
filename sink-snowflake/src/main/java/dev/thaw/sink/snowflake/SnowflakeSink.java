package dev.thaw.sink.snowflake;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Environment;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.state.Anchors;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.SnowflakeProgress;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SourceWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Merges the live log into Snowflake, up to the marker of a cutover. After a rollback it goes on from there. */
public final class SnowflakeSink implements Role {
    /** Also leaves the bridge the gaps between commits in which it takes checkpoints. */
    private static final Duration BETWEEN_COMMITS = Duration.ofMillis(400);

    private static final int MAX_KEYS = 30_000;
    private static final int MAX_BYTES = 32 << 20;

    private final Environment environment;

    public SnowflakeSink(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void run(Assignment assignment) {
        Table table = assignment.table();
        Migration migration = assignment.migration();
        try (FencedWriter writer = assignment.fence();
                Snowflake session = new Snowflake(environment, migration.name() + ":sink-snowflake")) {
            assignment
                    .board()
                    .getSettled(Board.SNOWFLAKE)
                    .ifPresent(earlier -> session.abortTransactionsOf(earlier.session()));
            new Catalog(session, table.source()).requireNoDrift(table);
            PositionTable positions = new PositionTable(session, migration.name(), table);
            try (LiveLog log = migration.liveLog(table, positions.read())) {
                new Run(assignment, writer, session, positions, log).stream();
            }
        }
    }

    private static final class Run {
        private final Assignment assignment;
        private final FencedWriter writer;
        private final PositionTable positions;
        private final LiveLog log;
        private final SourceWriter source;
        private final RecordValidator validator;
        private final Anchors anchors;
        private final Map<String, Write> lastOfKey = new HashMap<>();
        private SnowflakeProgress progress;
        private long bytes;

        Run(Assignment assignment, FencedWriter writer, Snowflake session, PositionTable positions, LiveLog log) {
            this.assignment = assignment;
            this.writer = writer;
            this.positions = positions;
            this.log = log;
            this.source = new SourceWriter(session, assignment.table());
            this.validator = assignment.migration().validator(assignment.started());
            this.anchors = new Anchors(assignment.migration(), assignment.table(), RoleName.SINK_SNOWFLAKE);
            this.progress = new SnowflakeProgress(log.positions(), null, session.sessionId(), false, 0);
        }

        void stream() {
            writer.commit(assignment.board().record(Board.SNOWFLAKE, progress));
            long revision = assignment.control().revision();
            Instant commitAt = Instant.now().plus(BETWEEN_COMMITS);
            while (assignment.isActive()) {
                if (assignment.control().revision() != revision) {
                    revision = assignment.control().revision();
                    log.seek(log.positions());
                }
                if (lastOfKey.size() < MAX_KEYS && bytes < MAX_BYTES) {
                    log.poll(TopicReader.POLL, this::stopsAt).forEach(this::add);
                } else {
                    Waiting.sleep(Duration.between(Instant.now(), commitAt));
                }
                if (Instant.now().isAfter(commitAt)) {
                    commit(log.isStopped() ? revision : null);
                    commitAt = Instant.now().plus(BETWEEN_COMMITS);
                }
            }
        }

        /** A marker is written after its cutover, so a fresh read of the control log knows that cutover. */
        private boolean stopsAt(long marked) {
            return assignment.migration().control(assignment.table().target()).stopsSnowflakeAt(marked);
        }

        private void add(LiveRecord record) {
            validator.keptWrites(record)
                    .forEach(write -> lastOfKey.put(assignment.table().keyOf(write.identity()), write));
            bytes += record.record().serializedValueSize();
        }

        private void commit(@Nullable Long stoppedAt) {
            SnowflakeProgress next = new SnowflakeProgress(log.positions(), stoppedAt, progress.session(), false, 0);
            if (!next.applied().equals(progress.applied())) {
                source.apply(lastOfKey.values(), positions, progress.applied(), next.applied());
                lastOfKey.clear();
                bytes = 0;
            }
            if (!next.equals(progress)) {
                writer.commit(assignment.board().record(Board.SNOWFLAKE, next));
                progress = next;
            }
            assignment.worked();
        }
    }
}
