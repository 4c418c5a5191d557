package dev.thaw.sink.clickhouse;

import dev.thaw.core.ThawException;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.TargetWatch;
import dev.thaw.warehouse.clickhouse.Inventory;
import dev.thaw.warehouse.clickhouse.TargetParts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Looks for changes to the target that the sink did not make, and tells the gate and the monitor. It must look between
 * two inserts, since only then is it known how many rows the sink has put in.
 */
final class TargetWatcher {
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(5);
    private static final Duration HURRIED_INTERVAL = Duration.ofMillis(250);

    /** Well within the 8 minutes for which ClickHouse lists a merged part, so that a restart needs no comparison. */
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(20);

    /** More would not fit in a record. */
    private static final int MAX_SAVED_PARTS = 4_000;

    private static final Board.Entry<Saved> SAVED = new Board.Entry<>("target.parts", Saved.class);

    private final Board board;
    private final FencedWriter writer;
    private final TargetParts parts;
    private final Duration interval;
    private TargetWatch watch;
    private @Nullable Inventory inventory;
    private @Nullable Inventory saved;
    private Instant savedAt = Instant.EPOCH;
    private volatile Instant lookedAt = Instant.EPOCH;
    private long blocks;

    record Saved(@Nullable Inventory inventory) {}

    TargetWatcher(Board board, FencedWriter writer, TargetParts parts, Duration maxLag) {
        this.board = board;
        this.writer = writer;
        this.parts = parts;
        this.interval = Collections.min(List.of(LONGEST_INTERVAL, maxLag.dividedBy(4)));
        this.watch = board.getSettled(Board.TARGET).orElse(new TargetWatch("", "", 0, Instant.EPOCH, null));
        this.saved = board.get(SAVED).map(Saved::inventory).orElse(null);
        this.inventory = saved;
    }

    boolean isDue() {
        Duration since = Duration.between(lookedAt, Instant.now());
        return since.compareTo(interval) >= 0 || (since.compareTo(HURRIED_INTERVAL) >= 0 && board.isHurried());
    }

    /** See {@link TargetParts.Listing#blocks}, as of the last look. */
    long blocks() {
        return blocks;
    }

    void look(long sinkRows) {
        Instant now = Instant.now();
        lookedAt = now;
        TargetParts.Listing listing;
        try {
            listing = parts.list();
        } catch (ThawException e) {
            if (e.kind() != ThawException.Kind.MISCONFIGURED) {
                throw e;
            }
            // A missing right closes the gate, and is no reason to stop the rows.
            publish(new TargetWatch(
                    watch.mark(),
                    watch.cause(),
                    watch.looks() + 1,
                    now,
                    e.getMessage() + " `thaw check` prints the grant."));
            return;
        }
        Optional<String> change = inventory == null
                ? Optional.of("Thaw has just begun to watch the target.")
                : inventory.changeIn(listing, sinkRows);
        inventory = Inventory.of(listing, sinkRows);
        blocks = listing.blocks();
        if (change.isPresent() || (now.isAfter(savedAt.plus(SAVE_INTERVAL)) && !inventory.equals(saved))) {
            writer.add(board.record(SAVED, new Saved(inventory.parts().size() <= MAX_SAVED_PARTS ? inventory : null)));
            saved = inventory;
            savedAt = now;
        }
        publish(new TargetWatch(
                change.isPresent() ? UUID.randomUUID().toString() : watch.mark(),
                change.orElse(watch.cause()),
                watch.looks() + 1,
                now,
                null));
    }

    private void publish(TargetWatch next) {
        writer.commit(board.record(Board.TARGET, next));
        watch = next;
    }
}
