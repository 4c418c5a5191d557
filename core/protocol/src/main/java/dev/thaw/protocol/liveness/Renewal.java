package dev.thaw.protocol.liveness;

import dev.thaw.model.Waiting;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/** Keeps up something that lapses unless it is written again and again, such as a claim or a pause. */
public final class Renewal {
    private Renewal() {}

    /** Renews once in each period, on a thread of its own. One that fails is left to the next. */
    public static void start(String name, Duration period, BooleanSupplier over, Runnable renew) {
        Waiting.daemon(name).execute(() -> {
            while (!Waiting.until(period, over)) {
                try {
                    renew.run();
                } catch (RuntimeException e) {
                    LoggerFactory.getLogger(Renewal.class).debug("Could not renew the {}", name, e);
                }
            }
        });
    }
}
