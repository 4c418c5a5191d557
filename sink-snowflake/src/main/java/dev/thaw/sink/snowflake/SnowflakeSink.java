package dev.thaw.sink.snowflake;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Environment;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.ruling.Ruling;
import dev.thaw.core.ruling.RulingLog;
import dev.thaw.core.state.Anchors;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.SnowflakeProgress;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import dev.thaw.warehouse.snowflake.SourceWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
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
            Optional<SnowflakeProgress> earlier = assignment.board().getSettled(Board.SNOWFLAKE);
            earlier.map(SnowflakeProgress::session).ifPresent(session::abortTransactionsOf);
            Catalog catalog = new Catalog(session, table.source());
            catalog.requireNoDrift(table);
            PositionTable positions = new PositionTable(session, migration.name(), table);
            try (LiveLog log = migration.liveLog(table, positions.read())) {
                SnowflakeProgress start = new SnowflakeProgress(
                        log.positions(),
                        null,
                        session.sessionId(),
                        catalog.hasCheckConstraints(),
                        earlier.map(SnowflakeProgress::deadLetters).orElse(0L));
                new Run(assignment, writer, new SourceWriter(session, table), positions, log, start).stream();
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
        private final Map<String, Pending> lastOfKey = new HashMap<>();
        private SnowflakeProgress progress;
        private long bytes;

        Run(
                Assignment assignment,
                FencedWriter writer,
                SourceWriter source,
                PositionTable positions,
                LiveLog log,
                SnowflakeProgress start) {
            this.assignment = assignment;
            this.writer = writer;
            this.positions = positions;
            this.log = log;
            this.source = source;
            this.validator = assignment.migration().validator(assignment.started());
            this.anchors = new Anchors(assignment.migration(), assignment.table(), RoleName.SINK_SNOWFLAKE);
            this.progress = start;
        }

        void stream() {
            report(progress);
            validator.refresh();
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
            validator
                    .keptWrites(record)
                    .forEach(write ->
                            lastOfKey.put(assignment.table().keyOf(write.identity()), new Pending(write, record)));
            bytes += record.record().serializedValueSize();
        }

        private void report(SnowflakeProgress next) {
            writer.commit(assignment.board().record(Board.SNOWFLAKE, next));
            progress = next;
        }

        private void commit(@Nullable Long stoppedAt) {
            SnowflakeProgress next = progress.at(log.positions(), stoppedAt);
            if (!next.applied().equals(progress.applied())) {
                ProducerRecord<byte[], byte[]> anchored = anchors.advance(log.takeAnchors());
                try {
                    source.apply(Pending.writes(lastOfKey.values()), positions, progress.applied(), next.applied());
                } catch (SnowflakeException e) {
                    if (!e.isConstraintViolation()) {
                        throw e;
                    }
                    next = refuse();
                }
                lastOfKey.clear();
                bytes = 0;
                writer.add(anchored);
                report(next);
            } else if (!next.equals(progress)) {
                report(next);
            }
            assignment.worked();
        }

        /**
         * Rules on the records that break a constraint, in one transaction with their dead letters. The batch is then
         * read again without them, since an earlier write to the same key now counts.
         */
        private SnowflakeProgress refuse() {
            Map<Pending, String> refused = new Violations(source).among(List.copyOf(lastOfKey.values()));
            RulingLog rulings = assignment.migration().rulings();
            List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
            refused.forEach((pending, reason) -> {
                records.add(rulings.record(new Ruling.Refused(
                        assignment.table().target(), pending.record().version())));
                records.add(DeadLetter.of(assignment.topics(), pending.record(), reason));
            });
            records.forEach(writer::add);
            report(progress.afterRefusing(refused.size()));
            validator.refresh();
            log.seek(progress.applied());
            return progress;
        }
    }
}
