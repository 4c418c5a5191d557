package dev.thaw.liveness;

import dev.thaw.model.Formats;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The deadline of one step of a role, which each sign of progress extends. A step that misses it is reported as stuck.
 *
 * <p>Progress is a call of the step's {@link Lease}, a read from Kafka, or a {@link ServerCall} that is under way. Such a call
 * has limits of its own, and says so here when its server is silent.
 */
public final class Liveness {
    /** Longer than any wait for Kafka or the registry that ends by itself. */
    public static final Duration STUCK = Duration.ofSeconds(60);

    /** A complaint outlasts the call that gave up, until the next call has had the time to repeat it. */
    private static final Duration COMPLAINT_LASTS = ServerCall.SILENT.plusSeconds(5);

    /** How a client finds the step that it works for. It is inherited, since Debezium calls Snowflake on threads of its own. */
    private static final InheritableThreadLocal<@Nullable Liveness> CURRENT = new InheritableThreadLocal<>();

    private final LongSupplier nanoTime;
    private volatile @Nullable Thread stepThread;
    private volatile long signedAt;
    private volatile @Nullable Complaint complaint;

    private record Complaint(String text, long madeAt) {}

    public Liveness(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** The deadline of the step that the calling thread runs or was started by. Null in a command. */
    static @Nullable Liveness current() {
        return CURRENT.get();
    }

    /** For a pool's thread, which has inherited whichever step happened to start it. */
    static void workFor(@Nullable Liveness step) {
        CURRENT.set(step);
    }

    /** Extends the deadline of the step that the calling thread runs. A thread that only renews a claim extends nothing. */
    public static void progressed() {
        Liveness step = current();
        if (step != null && Thread.currentThread().equals(step.stepThread)) {
            step.sign();
        }
    }

    /** Whether the step that started the calling thread has a {@link #problem}. */
    public static boolean isRunInTrouble() {
        Liveness step = current();
        return step != null && step.problem().isPresent();
    }

    /** Runs the step on the calling thread. */
    public void watch(Runnable step) {
        CURRENT.set(this);
        sign();
        stepThread = Thread.currentThread();
        try {
            step.run();
        } finally {
            stepThread = null;
            CURRENT.remove();
        }
    }

    /** Extends the deadline. */
    public void sign() {
        signedAt = nanoTime.getAsLong();
    }

    void complain(String text) {
        complaint = new Complaint(text, nanoTime.getAsLong());
    }

    void withdrawComplaint() {
        complaint = null;
    }

    /** Why the step is not getting on, while it runs. Never blocks. */
    public Optional<String> problem() {
        if (stepThread == null) {
            return Optional.empty();
        }
        long now = nanoTime.getAsLong();
        Complaint last = complaint;
        if (last != null && now - last.madeAt < COMPLAINT_LASTS.toNanos()) {
            return Optional.of(last.text);
        }
        if (now - signedAt >= STUCK.toNanos()) {
            return Optional.of("It has been stuck for " + Formats.duration(STUCK)
                    + " or more. Check that Kafka is up. If it is, restart this `thaw run`, which loses nothing.");
        }
        return Optional.empty();
    }
}
