package dev.thaw.taxi;

import dev.thaw.model.Waiting;
import dev.thaw.taxi.trips.TripFile;
import dev.thaw.taxi.trips.TripGenerator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Passes trips to a sink at a rate. */
public final class TripFlow {
    private static final Duration FLUSH = Duration.ofMillis(500);

    private final TripSink sink;
    private final @Nullable Long perMinute;
    private final BooleanSupplier stopped;
    private final Clock clock;
    private final Instant start;
    private final AtomicLong sent = new AtomicLong();
    private Instant flushAt;

    /** @param perMinute null for as fast as the sink takes them */
    public TripFlow(TripSink sink, @Nullable Long perMinute, BooleanSupplier stopped, Clock clock) {
        this.clock = clock;
        this.start = clock.instant();
        this.flushAt = start.plus(FLUSH);
        this.sink = sink;
        this.perMinute = perMinute;
        this.stopped = stopped;
    }

    /** @param writtenAt gives the time at which each trip is written, from its number */
    public void generate(long count, long seed, LongFunction<Instant> writtenAt) {
        TripGenerator generator = new TripGenerator(seed);
        while (sent.get() < count && pace()) {
            write(generator.writtenAt(writtenAt.apply(sent.get())));
        }
        sink.flush();
    }

    public void load(TripFile file, long count) {
        file.read(trip -> {
            if (sent.get() < count && pace()) {
                write(trip);
            }
        });
        sink.flush();
    }

    /** Spreads so many trips evenly over a span that ends now. */
    public LongFunction<Instant> spread(long count, Duration span) {
        Instant from = clock.instant().minus(span);
        return number -> from.plusMillis((long) ((number + 1.0) / count * span.toMillis()));
    }

    public long sent() {
        return sent.get();
    }

    private void write(Map<String, @Nullable Object> trip) {
        sink.write(trip);
        sent.incrementAndGet();
    }

    /** Waits until the next trip is due, and returns false if stopped first. */
    private boolean pace() {
        if (perMinute != null) {
            Instant due = start.plusNanos((long) (sent.get() * 60e9 / perMinute));
            if (due.isAfter(flushAt)) {
                sink.flush();
                flushAt = due.plus(FLUSH);
            }
            for (Instant now = clock.instant(); now.isBefore(due) && !stopped.getAsBoolean(); now = clock.instant()) {
                Waiting.sleep(Collections.min(List.of(Duration.between(now, due), FLUSH)));
            }
        }
        return !stopped.getAsBoolean();
    }
}
