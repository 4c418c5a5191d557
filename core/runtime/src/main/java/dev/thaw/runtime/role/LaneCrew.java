package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.Standby;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lets many tables take turns on a few threads. A table gets a turn only when the {@link Lookout} finds work for it. */
final class LaneCrew implements Crew {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

    /** The time between looks and between heartbeats while no table has work. */
    private static final Duration WHILE_IDLE = Duration.ofSeconds(3);

    /** A turn that takes longer, as for a large comparison, moves to one of these spare lanes, so that it holds up no short ones. */
    private static final Duration SHORT_TURN = Duration.ofSeconds(10);

    private static final int SPARE_LANES = 8;

    private final Duty duty;
    private final Lookout lookout;
    private final int lanes;
    private final StandbyWriter standby;
    private final Map<TargetName, Seat> seats = new HashMap<>();
    private final Supervisor looking;
    private final Stopwatch sinceTurn;
    private final Stopwatch sinceBeat;
    private volatile boolean anyWaits;

    LaneCrew(Duty duty, Lookout lookout, int lanes) {
        this.duty = duty;
        this.lookout = lookout;
        this.lanes = lanes;
        this.sinceTurn = new Stopwatch(duty.migration().clock()).restart();
        this.sinceBeat = new Stopwatch(duty.migration().clock());
        this.standby = new StandbyWriter(duty);
        this.looking = new Supervisor(
                duty.name().toString(),
                "looking at its tables",
                duty.migration().clock(),
                this::keepLooking);
    }

    @Override
    public synchronized void add(Table table) {
        sinceTurn.restart();
        seats.putIfAbsent(table.target(), new Seat(duty, table));
        looking.start();
    }

    @Override
    public synchronized void remove(Table table) {
        Optional.ofNullable(seats.remove(table.target())).flatMap(Seat::turn).ifPresent(Turn::end);
        standby.forget(table.target());
    }

    private void keepLooking() {
        while (!looking.isStopping()) {
            if (!targets().isEmpty()) {
                look();
            }
            looking.worked();
            looking.alive();
            Waiting.sleep(isIdle() ? WHILE_IDLE : BETWEEN_LOOKS);
        }
    }

    private void look() {
        Survey survey = duty.migration().survey(isIdle() ? WHILE_IDLE.minus(BETWEEN_LOOKS) : BETWEEN_LOOKS);
        List<TableControl> served = targets().stream()
                .map(survey.tables()::get)
                .filter(control -> control != null && duty.name().serves(control))
                .toList();
        Lookout.Outlook outlook =
                lookout.look(survey, served.stream().filter(survey::covers).toList());
        Map<TargetName, Seat.Need> needs = new HashMap<>();
        Map<TargetName, Seat.Need> retries = new HashMap<>();
        for (TableControl control : served) {
            // Without an answer for its topics, a turn finds out why.
            Lookout.Goal goal = survey.covers(control)
                    ? outlook.goals().getOrDefault(control.target(), store -> true)
                    : store -> false;
            ProgressStore store = survey.progress(control.table());
            boolean hurried = survey.covers(control) && store.isHurried();
            if (hurried || !goal.isMet(store)) {
                needs.put(control.target(), new Seat.Need(control, goal, hurried));
            }
            retries.put(control.target(), new Seat.Need(control, goal, false));
        }
        synchronized (this) {
            seats.forEach((target, seat) -> {
                if (!retries.containsKey(target)) {
                    seat.note(null);
                }
                if (survey.faults().containsKey(target)) {
                    seat.turn().filter(turn -> turn.workedAt().isPresent()).ifPresent(Turn::end);
                }
                seat.needs(seat.hasProblem() ? needs.getOrDefault(target, retries.get(target)) : needs.get(target));
            });
            standby.vouch(outlook);
            dispatch();
        }
    }

    private boolean isIdle() {
        return sinceTurn.hasRun(SHORT_TURN);
    }

    private synchronized List<TargetName> targets() {
        return List.copyOf(seats.keySet());
    }

    /** Called after each look, and when a turn is over. */
    private synchronized void dispatch() {
        seats.values().forEach(Seat::review);
        List<Turn> running =
                seats.values().stream().flatMap(seat -> seat.turn().stream()).toList();
        long free = lanes
                - running.size()
                + Math.min(
                        SPARE_LANES,
                        running.stream().filter(turn -> turn.hasRun(SHORT_TURN)).count());
        List<Seat> waiting = looking.isStopping()
                ? List.of()
                : seats.values().stream()
                        .filter(Seat::isWaiting)
                        .sorted(Seat.order())
                        .toList();
        if (!running.isEmpty() || !waiting.isEmpty()) {
            sinceTurn.restart();
        }
        anyWaits = waiting.size() > Math.max(0, free);
        waiting.stream().limit(Math.max(0, free)).forEach(this::begin);
        if (anyWaits && running.size() >= lanes + SPARE_LANES) {
            seats.values().stream()
                    .filter(Seat::hasOverstayed)
                    .flatMap(seat -> seat.turn().stream())
                    .forEach(Turn::end);
        }
    }

    private void begin(Seat seat) {
        Turn turn = seat.begin(() -> !anyWaits && hasNeed(seat));
        Waiting.daemon(duty.name() + " on " + seat.table()).execute(() -> {
            turn.run();
            dispatch();
        });
    }

    private synchronized boolean hasNeed(Seat seat) {
        return seat.hasNeed();
    }

    private Optional<String> problem() {
        return looking.problem().or(duty.dependency());
    }

    @Override
    public synchronized Map<Table, Health> health() {
        Standby.Beat beat = standby.beat(false, problem());
        return seats.values().stream().collect(toMap(Seat::table, seat -> beat.extend(seat.health())));
    }

    @Override
    public synchronized Set<Table> working() {
        return seats.values().stream()
                .filter(seat -> seat.turn().isPresent())
                .map(Seat::table)
                .collect(toSet());
    }

    @Override
    public void beat() {
        if (!isIdle() || sinceBeat.hasRun(WHILE_IDLE)) {
            standby.write(ownHealth(), false, problem());
            sinceBeat.restart();
        }
    }

    private synchronized Map<TargetName, Map.Entry<Table, Health>> ownHealth() {
        seats.values().forEach(Seat::review);
        return seats.entrySet().stream()
                .collect(toMap(
                        Map.Entry::getKey,
                        seat -> Map.entry(
                                seat.getValue().table(), seat.getValue().health())));
    }

    @Override
    public void stop(Instant deadline) {
        List<Turn> turns;
        synchronized (this) {
            turns = seats.values().stream()
                    .flatMap(seat -> seat.turn().stream())
                    .toList();
            standby.write(ownHealth(), true, Optional.empty());
            seats.keySet().forEach(standby::forget);
            seats.clear();
        }
        turns.forEach(Turn::end);
        Waiting.until(
                Duration.between(duty.now(), deadline), () -> turns.stream().allMatch(Turn::isOver));
    }

    @Override
    public void close() {
        looking.stop();
        lookout.close();
    }
}
