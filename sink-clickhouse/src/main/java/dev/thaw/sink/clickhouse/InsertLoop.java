package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One run of the ClickHouse sink. It fills one batch while the inserter's thread commits the other. */
record InsertLoop(
        SinkReader reader,
        BatchBuilder batches,
        WindowCommitter windows,
        BatchCommitter committer,
        @Nullable Sweeper sweeper,
        TargetRows target,
        Executor inserter) {

    private static final Duration TABLE_CHECK = Duration.ofSeconds(5);

    void run(Lease lease, InsertPace pace, Clock clock) {
        Future<?> inserting = CompletableFuture.runAsync(committer::watchTarget, inserter);
        SinkOffsets handedOver = reader.offsets();
        boolean windowIsOpen = false;
        Stopwatch sinceCheck = new Stopwatch(clock).restart();
        try {
            while (lease.isActive()) {
                reader.poll(batches);
                // The rest of a window that has filled a batch does not wait for more.
                boolean full = batches.isFull() || (windowIsOpen && !reader.isWithinWindow());
                if (!full && !inserting.isDone()) {
                    continue;
                }
                Waiting.result(inserting);
                if (sinceCheck.hasRun(TABLE_CHECK)) {
                    target.requireAsDefined();
                    lease.worked();
                    sinceCheck.restart();
                }
                if (full && sweeper != null) {
                    sweeper.yieldToSink();
                }
                boolean due = full || (!reader.isWithinWindow() && pace.isDue(sweeper));
                Sweeper.Step step = sweeper == null || !due ? null : sweeper.take();
                if (step != null || (due && !reader.offsets().equals(handedOver))) {
                    handedOver = reader.offsets();
                    windowIsOpen = reader.isWithinWindow();
                    pace.inserted();
                    inserting = flush(handedOver, step);
                } else if (committer.isWatchDue()) {
                    inserting = CompletableFuture.runAsync(committer::watchTarget, inserter);
                }
            }
        } finally {
            // An insert that is under way gets to commit, so that the next start has nothing to recover.
            Waiting.until(Duration.ofMinutes(3), inserting::isDone);
        }
    }

    private Future<?> flush(SinkOffsets upTo, Sweeper.@Nullable Step step) {
        Optional.ofNullable(step).map(Sweeper.Step::tombstones).ifPresent(batches::chunk);
        Batch batch = batches.take();
        List<LastRecord> read = reader.takeLastRecords();
        return CompletableFuture.runAsync(
                reader.isWithinWindow()
                        ? () -> windows.add(batch, upTo, read)
                        : () -> windows.finish(batch, upTo, read, step),
                inserter);
    }
}
