package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.wire.Chunk;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key to one row: see {@link StaleRows}. It follows the sink on a thread of its own, reads from Kafka which keys
 * were written, and looks them up in batches. The sink inserts the tombstones and stores how far the sweep has come, so
 * a crash skips no key.
 */
final class Sweeper implements AutoCloseable {
    private static final int MAX_LOOKUP_BYTES = 8 << 20;

    /** A lookup of many keys reads the whole key column, so the sweep rests for many times as long as it worked. */
    private static final int REST_FACTOR = 19;

    private static final Duration MIN_REST = Duration.ofMillis(500);
    private static final Duration MAX_REST = Duration.ofSeconds(10);

    /** How long a sink that is catching up may keep the sweep waiting. */
    private static final Duration MAX_YIELD = Duration.ofSeconds(30);

    private static final Duration CAUGHT_UP = Duration.ofSeconds(2);

    private final Lease lease;
    private final ProgressStore store;
    private final Table table;
    private final Supplier<ClickHouseProgress> progress;
    private final SinkReader reader;
    private final RecordDecoder decoder;
    private final TargetRows target;
    private final Clock clock;
    private final RowBinaryWriter keys = new RowBinaryWriter();
    private final Chunk tombstones;
    private final AtomicReference<@Nullable Step> waiting = new AtomicReference<>();
    private Future<?> ended = new CompletableFuture<>();
    private volatile Instant busyAt = Instant.EPOCH;
    private volatile boolean closed;

    /**
     * Work for the sink, which completes {@code stored} once it has committed it.
     *
     * @param tombstones a backlog chunk
     * @param sweptTo the place before which no key needs a tombstone any more
     */
    @SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
    record Step(byte @Nullable [] tombstones, @Nullable SinkOffsets sweptTo, CompletableFuture<Void> stored) {}

    /** Takes over the reader. */
    Sweeper(
            Lease lease,
            ProgressStore store,
            Supplier<ClickHouseProgress> progress,
            SinkReader reader,
            RecordDecoder decoder,
            TargetRows target,
            Clock clock) {
        this.lease = lease;
        this.store = store;
        this.progress = progress;
        this.reader = reader;
        this.decoder = decoder;
        this.target = target;
        this.clock = clock;
        this.table = decoder.table();
        this.tombstones = new Chunk(decoder.validator().decoder().encoder(), chunk -> handOver(chunk, null));
    }

    Sweeper start(Executor thread) {
        ended = CompletableFuture.runAsync(this::run, thread);
        return this;
    }

    /** The next step, if there is one. Throws what the sweep has failed with. */
    @Nullable
    Step take() {
        if (ended.isDone()) {
            Waiting.result(ended);
        }
        return waiting.getAndSet(null);
    }

    boolean hasTombstones() {
        Step next = waiting.get();
        return next != null && next.tombstones != null;
    }

    /** Says that the sink has more records than it can take at once. They come first. */
    void yieldToSink() {
        busyAt = clock.instant();
    }

    /** Each round covers what the sink has applied by its start, and moves {@code swept} only once its tombstones are stored. */
    private void run() {
        try (reader) {
            Instant restedAt = clock.instant();
            while (awaitWork(restedAt)) {
                Instant start = clock.instant();
                ClickHouseProgress now = progress.get();
                SinkOffsets swept = now.swept();
                if (swept == null) {
                    target.movedKeys(null, this::end);
                } else {
                    collectKeys(swept, now.applied());
                    lookUp();
                }
                tombstones.flush();
                Duration rest = Duration.between(start, clock.instant()).multipliedBy(REST_FACTOR);
                handOver(null, now.applied());
                restedAt = clock.instant()
                        .plus(Collections.max(List.of(MIN_REST, Collections.min(List.of(rest, MAX_REST)))));
            }
        }
    }

    private boolean awaitWork(Instant restedAt) {
        return await(() -> {
            Instant now = clock.instant();
            return !progress.get().applied().equals(progress.get().swept())
                    && (now.isAfter(restedAt) || lease.isContended() || store.isHurried())
                    && (now.isAfter(busyAt.plus(CAUGHT_UP)) || now.isAfter(restedAt.plus(MAX_YIELD)));
        });
    }

    /**
     * Where a round begins to read. A bridged row can land after a live write that is newer, so its key is looked up too. For the
     * backfill it is cheaper to look up only the live writes, once, in the round that passes its last chunk.
     *
     * @param snapshot the first checkpoint's positions
     * @param backfillEnd null while the last chunk has yet to be sent
     */
    static SinkOffsets startOfRound(SinkOffsets from, SinkOffsets to, Positions snapshot, @Nullable Long backfillEnd) {
        if (backfillEnd == null || to.backlog() < backfillEnd) {
            return to;
        }
        return from.backlog() < backfillEnd
                ? new SinkOffsets(snapshot, backfillEnd)
                : new SinkOffsets(from.live().max(snapshot), from.backlog());
    }

    private void collectKeys(SinkOffsets from, SinkOffsets to) {
        SinkOffsets start = startOfRound(from, to, decoder.snapshot(), backfillEnd());
        reader.read(start, to, new SinkReader.Visitor() {
            @Override
            public void live(LiveRecord record) {
                decoder.validator().writesOrNone(record).stream().limit(1).forEach(Sweeper.this::add);
            }

            @Override
            public void chunk(byte[] chunk) {
                decoder.validator().decoder().readChunk(chunk, write -> {
                    if (write.row() != null && to.live().includes(write.version())) {
                        add(write);
                    }
                });
            }
        });
    }

    /** It is committed with the last chunk, so a settled read has it once the sink has applied that. */
    private @Nullable Long backfillEnd() {
        return store.get(ProgressStore.BRIDGE)
                .filter(bridge -> bridge.backfillEnd() != null)
                .or(() -> store.getSettled(ProgressStore.BRIDGE))
                .map(BridgeProgress::backfillEnd)
                .orElse(null);
    }

    private void add(Write write) {
        keys.key(table, write.identity());
        if (keys.size() >= MAX_LOOKUP_BYTES) {
            lookUp();
        }
    }

    /** The tombstones are stored before this returns, so that no later lookup asks for them again. */
    private void lookUp() {
        if (keys.rows() > 0) {
            target.movedKeys(keys, this::end);
            tombstones.flush();
            keys.clear();
        }
    }

    private void end(List<StaleRows.Latest> ofKey) {
        StaleRows.tombstones(ofKey).forEach(tombstones::add);
    }

    private void handOver(byte @Nullable [] chunk, @Nullable SinkOffsets sweptTo) {
        Step step = new Step(chunk, sweptTo, new CompletableFuture<>());
        waiting.set(step);
        if (!await(step.stored::isDone)) {
            throw ThawException.unavailable("The sink stopped during a sweep.");
        }
    }

    private boolean await(BooleanSupplier condition) {
        return lease.await(() -> closed || condition.getAsBoolean()) && !closed;
    }

    @Override
    public void close() {
        closed = true;
    }
}
