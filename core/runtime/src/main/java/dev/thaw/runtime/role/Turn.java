package dev.thaw.runtime.role;

import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.liveness.Liveness;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One run of a role on a table that shares its lane. To the role it is a lease like any other, and its end is an ordinary stop. It ends
 * once its goal is met, unless nobody waits for the lane and the table still has work.
 */
final class Turn implements Lease {
    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(30);

    private final Duty duty;
    private final TableControl started;
    private final Lookout.Goal goal;
    private final BooleanSupplier mayStay;
    private final ProgressStore store;
    private final Liveness liveness = new Liveness(System::nanoTime);
    private final Instant begunAt;
    private volatile boolean ended;
    private volatile boolean met;
    private volatile @Nullable Instant workedAt;
    private volatile @Nullable Throwable failure;
    private volatile boolean over;

    Turn(Duty duty, TableControl started, Lookout.Goal goal, BooleanSupplier mayStay) {
        this.duty = duty;
        this.started = started;
        this.goal = goal;
        this.mayStay = mayStay;
        this.store = duty.migration().progress(started.table()).within(BETWEEN_CHECKS);
        this.begunAt = duty.now();
    }

    void run() {
        try {
            liveness.watch(() -> {
                duty.migration().requireSameTopics(started);
                duty.role().run(this, started);
            });
        } catch (Throwable thrown) {
            // A step that is cut short may fail for that reason alone.
            failure = ended ? null : thrown;
            LoggerFactory.getLogger(Turn.class).debug("{} failed on {}", duty.name(), started.table(), thrown);
        } finally {
            over = true;
        }
    }

    @Override
    public boolean isActive() {
        liveness.sign();
        if (!ended) {
            if (!met && goal.isMet(store)) {
                met = true;
            }
            if ((met && !mayStay.getAsBoolean())
                    || !duty.name()
                            .goesOn(started, duty.migration().controlLog().recent(started.target()))) {
                ended = true;
            }
        }
        return !ended;
    }

    @Override
    public void worked() {
        liveness.sign();
        workedAt = duty.now();
    }

    @Override
    public boolean isTurn() {
        return true;
    }

    void end() {
        ended = true;
    }

    boolean isOver() {
        return over;
    }

    boolean isMet() {
        return met;
    }

    boolean hasRun(Duration duration) {
        return duty.now().isAfter(begunAt.plus(duration));
    }

    Optional<Instant> workedAt() {
        return Optional.ofNullable(workedAt);
    }

    Optional<String> problem() {
        return liveness.problem()
                .or(() -> Optional.ofNullable(failure)
                        .map(thrown -> Failures.explainInRole(thrown).getMessage()));
    }
}
