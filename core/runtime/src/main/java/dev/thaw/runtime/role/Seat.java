package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.Health;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A table's place among those that take turns: what it needs, and how its last turn went. Its crew guards it. */
final class Seat {
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(500);
    private static final Duration LAST_BACKOFF = Duration.ofSeconds(20);
    private static final Duration FIRST_QUANTUM = Duration.ofSeconds(20);

    private final Duty duty;
    private final Table table;
    private @Nullable Need need;
    private @Nullable Turn turn;
    private Instant lastTurn = Instant.EPOCH;
    private Instant notBefore = Instant.EPOCH;
    private Duration backoff = FIRST_BACKOFF;

    /** It doubles with each turn that falls short, so that a step which is longer than it gets done in the end. */
    private Duration quantum = FIRST_QUANTUM;

    private Instant workedAt;
    private @Nullable String problem;

    /** @param hurried whether a command is waiting for the table */
    record Need(TableControl control, Lookout.Goal goal, boolean hurried) {}

    Seat(Duty duty, Table table) {
        this.duty = duty;
        this.table = table;
        this.workedAt = duty.now();
    }

    Table table() {
        return table;
    }

    void needs(@Nullable Need latest) {
        need = latest;
    }

    boolean hasNeed() {
        return need != null;
    }

    /** A table whose last turn failed gets another, which is what clears its problem. */
    boolean hasProblem() {
        return problem != null;
    }

    boolean isWaiting() {
        return need != null && turn == null && !duty.now().isBefore(notBefore);
    }

    /** A command comes first, and then the table that has waited longest. */
    static Comparator<Seat> order() {
        return Comparator.comparing((Seat seat) -> !requireNonNull(seat.need).hurried)
                .thenComparing(seat -> seat.lastTurn);
    }

    Optional<Turn> turn() {
        return Optional.ofNullable(turn);
    }

    Turn begin(BooleanSupplier mayStay) {
        Need now = requireNonNull(need);
        turn = new Turn(duty, now.control, now.goal, mayStay);
        return turn;
    }

    boolean hasOverstayed() {
        return turn != null && turn.hasRun(quantum);
    }

    /** Takes in how the turn is going, or how it went. */
    void review() {
        if (turn == null) {
            return;
        }
        boolean over = turn.isOver();
        Optional<String> found = turn.problem();
        turn.workedAt().ifPresent(at -> workedAt = at);
        note(found.orElse(turn.workedAt().isPresent() || turn.isMet() ? null : problem));
        if (over) {
            quantum = turn.isMet() ? FIRST_QUANTUM : hasOverstayed() ? quantum.multipliedBy(2) : quantum;
            lastTurn = duty.now();
            notBefore = turn.isMet() && found.isEmpty() ? lastTurn : lastTurn.plus(backoff);
            backoff = found.isEmpty() ? FIRST_BACKOFF : Collections.min(List.of(backoff.multipliedBy(2), LAST_BACKOFF));
            need = null;
            turn = null;
        }
    }

    void note(@Nullable String found) {
        if (found != null && !found.equals(problem)) {
            LoggerFactory.getLogger(Supervisor.class).warn("{} waits on {}: {}", duty.name(), table, found);
        } else if (found == null && problem != null) {
            LoggerFactory.getLogger(Supervisor.class).info("{} works again on {}", duty.name(), table);
        }
        problem = found;
    }

    Health health() {
        return new Health(Duty.INSTANCE, duty.now(), workedAt, false, problem, true);
    }
}
