package dev.thaw.sink.clickhouse;

import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.StaleRows;
import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Writers;
import dev.thaw.core.wire.Chunk;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.MovedKeys;
import dev.thaw.warehouse.clickhouse.RowBinaryWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key to one row: see {@link StaleRows}. It follows the sink on a thread of its own, reads from Kafka which keys
 * were written, and looks them up in batches. The sink inserts the tombstones and stores how far the sweep has come, so
 * a crash skips no key.
 */
final class Sweep implements AutoCloseable {
    private static final int MAX_LOOKUP_BYTES = 8 << 20;

    /** A lookup of many keys reads the whole key column, so the sweep rests for many times as long as it worked. */
    private static final int REST_FACTOR = 19;

    private static final Duration MIN_REST = Duration.ofMillis(500);
    private static final Duration MAX_REST = Duration.ofSeconds(10);

    /** How long a sink that is catching up may keep the sweep waiting. */
    private static final Duration MAX_YIELD = Duration.ofSeconds(30);

    private static final Duration CAUGHT_UP = Duration.ofSeconds(2);

    private final Assignment assignment;
    private final Table table;
    private final Supplier<ClickHouseProgress> progress;
    private final MovedKeys moved;
    private final Positions snapshot;
    private final RowBinaryWriter keys = new RowBinaryWriter();
    private final Chunk tombstones;
    private final AtomicReference<@Nullable Step> waiting = new AtomicReference<>();
    private final CompletableFuture<Void> ended;
    private volatile Instant busyAt = Instant.EPOCH;
    private volatile boolean closed;

    /**
     * Work for the sink, which completes {@code stored} once it has committed it.
     *
     * @param tombstones a backlog chunk
     * @param sweptTo the place before which no key needs a tombstone any more
     */
    @SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
    record Step(byte @Nullable [] tombstones, @Nullable Place sweptTo, CompletableFuture<Void> stored) {}

    Sweep(Assignment assignment, ClickHouse server, Supplier<ClickHouseProgress> progress, Positions snapshot) {
        this.assignment = assignment;
        this.table = assignment.table();
        this.progress = progress;
        this.moved = new MovedKeys(server, table);
        this.snapshot = snapshot;
        this.tombstones = new Chunk(assignment.encoder(), chunk -> handOver(chunk, null));
        this.ended = CompletableFuture.runAsync(this::run, task -> {
            Thread thread = new Thread(task, "sweep " + table.target());
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Whether a table's sink needs a sweep at all. */
    static boolean isNeeded(Table table) {
        return table.hasMovableRows() && table.writers() == Writers.KAFKA;
    }

    /** The next step, if there is one. Throws what the sweep has failed with. */
    @Nullable
    Step take() {
        if (ended.isDone()) {
            Waiting.result(ended);
        }
        return waiting.getAndSet(null);
    }

    /** Says that the sink has more records than it can take at once. They come first. */
    void yieldToSink() {
        busyAt = Instant.now();
    }

    private void run() {
        try (Feed feed = new Feed(assignment, progress.get().applied())) {
            RecordValidator validator = assignment.migration().validator(assignment.started());
            Instant restedAt = Instant.now();
            while (awaitWork(restedAt)) {
                Instant start = Instant.now();
                ClickHouseProgress now = progress.get();
                Place swept = now.swept();
                if (swept == null) {
                    moved.all(this::end);
                } else {
                    collectKeys(feed, validator, swept, now.applied());
                    lookUp();
                }
                tombstones.flush();
                Duration rest = Duration.between(start, Instant.now()).multipliedBy(REST_FACTOR);
                handOver(null, now.applied());
                restedAt = Instant.now()
                        .plus(Collections.max(List.of(MIN_REST, Collections.min(List.of(rest, MAX_REST)))));
            }
        }
    }

    private boolean awaitWork(Instant restedAt) {
        return await(() -> {
            Instant now = Instant.now();
            return !progress.get().applied().equals(progress.get().swept())
                    && (now.isAfter(restedAt) || assignment.board().isHurried())
                    && (now.isAfter(busyAt.plus(CAUGHT_UP)) || now.isAfter(restedAt.plus(MAX_YIELD)));
        });
    }

    /**
     * A bridged row can land after a live write that is newer, so its key is looked up too. For the backfill it is
     * cheaper to look up every live write again.
     */
    private void collectKeys(Feed feed, RecordValidator validator, Place from, Place to) {
        long backfillEnd = assignment
                .board()
                .get(Board.BRIDGE)
                .map(BridgeProgress::backfillEnd)
                .orElse(to.backlog());
        boolean backfilling = from.backlog() < Math.min(backfillEnd, to.backlog());
        Place start = backfilling
                ? new Place(snapshot, backfillEnd)
                : new Place(from.live().max(snapshot), from.backlog());
        feed.read(start, to, new Feed.Visitor() {
            @Override
            public void live(LiveRecord record) {
                validator.writesOrNone(record).stream().limit(1).forEach(Sweep.this::add);
            }

            @Override
            public void chunk(byte[] chunk) {
                validator.decoder().readChunk(chunk, write -> {
                    if (write.row() != null
                            && write.version().position()
                                    < to.live().at(write.version().partition())) {
                        add(write);
                    }
                });
            }
        });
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
            moved.among(keys, this::end);
            tombstones.flush();
            keys.clear();
        }
    }

    private void end(List<StaleRows.Latest> ofKey) {
        StaleRows.tombstones(ofKey).forEach(tombstones::add);
    }

    private void handOver(byte @Nullable [] chunk, @Nullable Place sweptTo) {
        Step step = new Step(chunk, sweptTo, new CompletableFuture<>());
        waiting.set(step);
        if (!await(step.stored::isDone)) {
            throw ThawException.unavailable("The sink stopped during a sweep.");
        }
    }

    private boolean await(BooleanSupplier condition) {
        return assignment.await(() -> closed || condition.getAsBoolean()) && !closed;
    }

    @Override
    public void close() {
        closed = true;
    }
}
