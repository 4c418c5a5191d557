package dev.thaw.relay;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.ForwarderProgress;
import dev.thaw.protocol.progress.OrderCheck;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Restores the order of a key's writes where a producer flipped to {@code main} while an earlier record still waited in {@code dual}.
 * The forwarder cannot keep a producer from writing between its look and its copy, so it looks afterwards, and repeats the later write.
 */
final class EarlyFlips {
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);
    private static final Duration WHILE_IDLE = Duration.ofSeconds(10);

    /** About how many keys are in memory while the forwarder catches up. */
    private static final long RECORDS_PER_CHECK = 100_000;

    private final LiveLogEnd ends;
    private final LiveLog log;
    private final FencedWriter writer;
    private final Stopwatch sinceCheck;
    private @Nullable OrderCheck done;

    private record Key(int partition, ByteBuffer bytes) {
        Key(LiveRecord live) {
            this(live.partition(), ByteBuffer.wrap(live.record().key()));
        }
    }

    /** A write that went straight to {@code main}, and whether an earlier one has been put after it. */
    private record Direct(long position, long timestamp, boolean replaced) {}

    EarlyFlips(LiveLogEnd ends, LiveLog log, FencedWriter writer, Clock clock) {
        this.ends = ends;
        this.log = log;
        this.writer = writer;
        this.sinceCheck = new Stopwatch(clock);
    }

    /** Call it before anything is forwarded, and then after each commit. */
    void follow(ForwarderProgress progress) {
        OrderCheck last = done == null ? load(progress) : done;
        Positions forwarded = progress.forwardedTo();
        boolean idle = forwarded.equals(last.forwardedTo());
        boolean caughtUp = forwarded.reached(last.dualEnd());
        if ((caughtUp && sinceCheck.hasRun(idle ? WHILE_IDLE : BETWEEN_CHECKS))
                || forwarded.since(last.forwardedTo()) >= RECORDS_PER_CHECK) {
            Positions end = mainEnd();
            // A repeat can be overtaken in its turn, so it leaves one more check to do.
            Positions settled = idle || !repeatReplaced(last, end) ? forwarded : last.forwardedTo();
            OrderCheck next = caughtUp
                    ? new OrderCheck(
                            last.nextFrom(),
                            last.checkedTo(),
                            end,
                            end(ends.topics().dual()),
                            settled)
                    : new OrderCheck(last.from(), last.nextFrom(), end, last.dualEnd(), settled);
            last = next.equals(last) ? last : save(next);
            sinceCheck.restart();
        }
        done = last;
    }

    private OrderCheck load(ForwarderProgress progress) {
        return ends.store().getSettled(OrderCheck.ENTRY).orElseGet(() -> {
            Positions end = mainEnd();
            Positions from = progress.records() == 0 ? inMain(Positions.start(ends.partitions())) : end;
            return save(new OrderCheck(from, from, end, end(ends.topics().dual()), progress.forwardedTo()));
        });
    }

    private OrderCheck save(OrderCheck check) {
        writer.commit(ends.store().record(OrderCheck.ENTRY, check));
        return check;
    }

    /** Returns whether it repeated any write. */
    private boolean repeatReplaced(OrderCheck last, Positions end) {
        Set<Key> forwarded = new HashSet<>();
        read(last.checkedTo(), end, live -> {
            if (Markers.isForwarded(live.record().headers())) {
                forwarded.add(new Key(live));
            }
        });
        if (forwarded.isEmpty()) {
            return false;
        }
        Map<Key, Direct> latest = new HashMap<>();
        read(last.from(), end, live -> {
            if (forwarded.contains(new Key(live))) {
                latest.compute(new Key(live), (key, before) -> after(before, live));
            }
        });
        latest.values().removeIf(direct -> !direct.replaced);
        if (latest.isEmpty()) {
            return false;
        }
        read(last.from(), end, live -> {
            Direct direct = latest.get(new Key(live));
            if (direct != null && direct.position == live.position()) {
                writer.add(Markers.repeat(live));
            }
        });
        return true;
    }

    /** The write to {@code main} that must have the last word after this record of its key, if any. */
    private static @Nullable Direct after(@Nullable Direct before, LiveRecord live) {
        Headers headers = live.record().headers();
        long timestamp = live.record().timestamp();
        if (!Markers.isForwarded(headers)) {
            // A retried dead letter is older than its timestamp.
            return Markers.retried(headers).isPresent() ? null : new Direct(live.position(), timestamp, false);
        } else if (before == null
                || (timestamp > before.timestamp && Markers.repeated(headers).isEmpty())) {
            return null;
        }
        return new Direct(
                before.position, before.timestamp, Markers.repeated(headers).orElse(-1L) != before.position);
    }

    private void read(Positions from, Positions to, Consumer<LiveRecord> visitor) {
        log.read(from.max(log.beginning()), to, live -> {
            if (live.record().key() != null) {
                visitor.accept(live);
            }
        });
    }

    private Positions mainEnd() {
        return inMain(end(ends.topics().main()));
    }

    /** Past open transactions, since the forwarder's own last one may still look open. */
    private Positions end(String topic) {
        return new Positions(ends.kafka().ends(topic, ends.partitions(), IsolationLevel.READ_UNCOMMITTED));
    }

    private static Positions inMain(Positions offsets) {
        return new Positions(
                offsets.values().stream().map(offset -> Positions.MAIN + offset).toList());
    }
}
