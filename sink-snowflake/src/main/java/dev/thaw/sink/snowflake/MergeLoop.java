package dev.thaw.sink.snowflake;

import dev.thaw.liveness.Lease;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.ruling.RecordValidator;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SourceMerger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** One run of the Snowflake sink. When a commit is due, it reads up to the end of the live log and merges all of that at once. */
final class MergeLoop {
    /** Leaves the bridge the gaps between commits in which it takes checkpoints. */
    private static final Duration BETWEEN_COMMITS = Duration.ofMillis(400);

    /** With a backlog, a batch is read for this many times as long as the last merge took, so that the merge sets no rate. */
    private static final int READ_FACTOR = 4;

    private static final Duration SHORTEST_READ = Duration.ofSeconds(10);

    private final Table table;
    private final ControlLog controlLog;
    private final Inputs inputs;
    private final SourceMerger source;
    private final ProgressReporter reporter;
    private final SnowflakeSink.Settings settings;
    private final Clock clock;
    private SnowflakeProgress progress;
    private Duration readFor = SHORTEST_READ;

    /** A refused write can be found only in a batch that is all in memory. */
    private boolean mayBeRefused;

    record Inputs(ControlLog controlLog, LiveLog log, LiveLogEnd logEnd, RecordValidator validator) {}

    MergeLoop(
            Inputs inputs,
            SourceMerger source,
            ProgressReporter reporter,
            SnowflakeProgress start,
            SnowflakeSink.Settings settings,
            Clock clock) {
        this.table = inputs.validator.decoder().table();
        this.controlLog = inputs.controlLog;
        this.inputs = inputs;
        this.source = source;
        this.reporter = reporter;
        this.progress = start;
        this.settings = settings;
        this.clock = clock;
        this.mayBeRefused = start.constrained();
    }

    SnowflakeProgress run(Lease lease) {
        reporter.report(progress, List.of());
        inputs.validator.refresh();
        LiveLog log = inputs.log;
        CommitSchedule schedule = new CommitSchedule(settings.interval(), settings.settle());
        Stopwatch sinceCommit = new Stopwatch(clock);
        long revision = revision();
        while (lease.isActive()) {
            long latest = revision();
            if (latest != revision) {
                // A rollback lifts the stop in front of the markers.
                revision = latest;
                log.seek(log.positions());
            }
            Instant begun = clock.instant();
            Positions end = inputs.logEnd.now();
            MergeBatch batch = new MergeBatch(inputs.validator, source, settings.partKeys());
            if (!fill(batch, end, lease)) {
                break;
            }
            commit(batch, log.isStopped() ? revision : null);
            schedule.committed(begun, clock.instant());
            sinceCommit.restart();
            boolean behind = !log.isStopped() && !progress.applied().reached(end);
            lease.await(() -> {
                lease.worked();
                return sinceCommit.hasRun(BETWEEN_COMMITS)
                        && (behind || isAwaited(latest) || schedule.isDue(clock.instant()));
            });
        }
        return progress;
    }

    private long revision() {
        return controlLog.recent(table.target()).revision();
    }

    /** By a command, by a cutover or a rollback, or by the ClickHouse sink, which follows this one where constraints can refuse a record. */
    private boolean isAwaited(long revision) {
        TableControl control = controlLog.recent(table.target());
        return inputs.logEnd.store().isHurried()
                || control.revision() != revision
                || (!inputs.log.isStopped() && (progress.constrained() || control.stopsSnowflakeAt(revision)));
    }

    /** Returns false if the lease ended first. */
    private boolean fill(MergeBatch batch, Positions end, Lease lease) {
        LiveLog log = inputs.log;
        Stopwatch reading = new Stopwatch(clock).restart();
        while (lease.isActive()) {
            log.poll(TopicReader.POLL, this::stopsAt).forEach(batch::add);
            if (log.isStopped()
                    || log.positions().reached(end)
                    || reading.hasRun(readFor)
                    || (batch.isPartFull() && (mayBeRefused || batch.keys() >= settings.batchKeys()))) {
                return true;
            } else if (batch.isPartFull()) {
                batch.stagePart();
            }
        }
        return false;
    }

    /** A marker is written after its cutover, so a fresh read of the control log knows that cutover. */
    private boolean stopsAt(long marked) {
        return controlLog.current(table.target()).stopsSnowflakeAt(marked);
    }

    private void commit(MergeBatch batch, @Nullable Long stoppedAt) {
        LiveLog log = inputs.log;
        SnowflakeProgress next = progress.at(log.positions(), stoppedAt);
        if (next.applied().equals(progress.applied())) {
            progress = next.equals(progress) ? progress : reporter.report(next, List.of());
            return;
        }
        ProducerRecord<byte[], byte[]> lastRead = reporter.guard().advance(log.takeLastRecords());
        Instant begun = clock.instant();
        try {
            source.apply(PendingWrite.writes(batch.part()), progress.applied(), next.applied());
            readFor = Collections.max(List.of(
                    SHORTEST_READ, Duration.between(begun, clock.instant()).multipliedBy(READ_FACTOR)));
        } catch (SnowflakeException e) {
            if (!e.isConstraintViolation()) {
                throw e;
            }
            // The batch is read again without the refused records, since an earlier write to the same key now counts.
            mayBeRefused = true;
            next = reporter.refuse(
                    progress,
                    batch.hasStagedWrites() ? Map.of() : new ConstraintViolations(source).among(batch.part()));
            inputs.validator.refresh();
            log.seek(next.applied());
        }
        progress = reporter.report(next, List.of(lastRead));
    }
}
