package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.insert.TargetInserts;
import dev.thaw.clickhouse.parts.PartInventory;
import dev.thaw.clickhouse.parts.TargetParts;
import dev.thaw.core.ThawException;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TargetWatch;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Looks for changes to the target that the sink did not make, and tells the gate and the monitor. It must look between
 * two inserts, since only then is it known how many rows the sink has put in.
 */
final class TargetWatcher {
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(5);

    /** Well within the 8 minutes for which ClickHouse lists a merged part, so that a restart needs no comparison. */
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(20);

    /** More would not fit in a record. */
    private static final int MAX_SAVED_PARTS = 4_000;

    private static final ProgressStore.Entry<Saved> SAVED = new ProgressStore.Entry<>("target.parts", Saved.class);

    private final ProgressStore store;
    private final FencedWriter writer;
    private final TargetInserts target;
    private final Clock clock;
    private final AtomicReference<@Nullable PartInventory> unsaved;
    private final Duration interval;
    private TargetWatch watch;
    private @Nullable PartInventory inventory;
    private @Nullable PartInventory saved;
    private Instant savedAt = Instant.EPOCH;
    private volatile Instant lookedAt = Instant.EPOCH;
    private long blocks;

    record Saved(@Nullable PartInventory inventory) {}

    /** @param unsaved passes an inventory that is too large to save on to the table's next run in this process */
    TargetWatcher(
            ProgressStore store,
            FencedWriter writer,
            TargetInserts target,
            AtomicReference<@Nullable PartInventory> unsaved,
            Duration maxLag,
            Clock clock) {
        this.unsaved = unsaved;
        this.clock = clock;
        this.store = store;
        this.writer = writer;
        this.target = target;
        this.interval = Collections.min(List.of(LONGEST_INTERVAL, maxLag.dividedBy(4)));
        this.watch = store.getSettled(ProgressStore.TARGET).orElse(new TargetWatch("", "", 0, Instant.EPOCH, null));
        this.saved = store.get(SAVED).map(Saved::inventory).orElse(null);
        this.inventory = saved == null ? unsaved.get() : saved;
    }

    boolean isDue() {
        return !clock.instant().isBefore(lookedAt.plus(interval)) || store.isHurriedLookDue(lookedAt, Duration.ZERO);
    }

    /** See {@link TargetParts.Listing#blocks}, as of the last look. */
    long blocks() {
        return blocks;
    }

    void look(long sinkRows) {
        Instant now = clock.instant();
        lookedAt = now;
        TargetParts.Listing listing;
        try {
            listing = target.parts();
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.MISCONFIGURED);
            // A missing right closes the gate, and is no reason to stop the rows.
            String problem = e.getMessage() + " `thaw check` prints the grant.";
            publish(new TargetWatch(watch.mark(), watch.cause(), watch.looks() + 1, now, problem));
            return;
        }
        Optional<String> change = inventory == null
                ? Optional.of("Thaw has just begun to watch the target.")
                : inventory.changeIn(listing, sinkRows);
        inventory = PartInventory.of(listing, sinkRows);
        blocks = listing.blocks();
        boolean fits = inventory.parts().size() <= MAX_SAVED_PARTS;
        if (change.isPresent() || (now.isAfter(savedAt.plus(SAVE_INTERVAL)) && !inventory.equals(saved))) {
            writer.add(store.record(SAVED, new Saved(fits ? inventory : null)));
            saved = inventory;
            savedAt = now;
        }
        String mark = change.isPresent() ? UUID.randomUUID().toString() : watch.mark();
        publish(new TargetWatch(mark, change.orElse(watch.cause()), watch.looks() + 1, now, null));
        // Only after the commit, since the next run must find a change again whose mark was lost.
        unsaved.set(fits ? null : inventory);
    }

    private void publish(TargetWatch next) {
        writer.commit(store.record(ProgressStore.TARGET, next));
        watch = next;
    }
}
