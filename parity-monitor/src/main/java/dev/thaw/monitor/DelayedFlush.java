package dev.thaw.monitor;

import java.time.Duration;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/** A punctuation that runs only when it was asked for. Each costs a Kafka transaction, even if it finds nothing to do. */
final class DelayedFlush {
    private final Duration delay;
    private final Punctuator flush;
    private @Nullable Cancellable pending;

    DelayedFlush(Duration delay, Punctuator flush) {
        this.delay = delay;
        this.flush = flush;
    }

    /** Runs it once after the delay, unless it is due already. */
    void request(ProcessingContext context) {
        if (pending == null) {
            pending = context.schedule(delay, PunctuationType.WALL_CLOCK_TIME, now -> {
                cancel();
                flush.punctuate(now);
            });
        }
    }

    void cancel() {
        if (pending != null) {
            pending.cancel();
            pending = null;
        }
    }
}
