package dev.thaw.sink.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.parts.TargetStates;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Pool;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.runtime.role.Probe;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the tables that have records to store, and those whose parts or definition in ClickHouse are no longer as the sink last saw
 * them. One query covers all targets on a server.
 */
public final class TargetProbe implements Probe {
    private final Targets targets;
    private final Clock clock;
    private final Duration interval;
    private final Stopwatch sinceListing;
    private final Map<TargetName, Seen> seen = new HashMap<>();
    private Instant listedAt = Instant.EPOCH;

    /** @param since a time after the state was first listed */
    private record Seen(State state, Instant since) {}

    /**
     * The parts alone would not do, since rows that are stored and then dropped between two listings leave them as they were.
     *
     * @param sinkRows how many writes the sink has stored
     */
    private record State(String parts, boolean awaitsSnapshot, long sinkRows) {}

    /** What the probe asks ClickHouse. */
    @FunctionalInterface
    public interface Targets extends AutoCloseable {
        /** See {@link TargetStates#of}. */
        Map<TargetName, String> states(List<Table> tables);

        @Override
        default void close() {}
    }

    private record Servers(Pool<ClickHouse> pool) implements Targets {
        @Override
        public Map<TargetName, String> states(List<Table> tables) {
            return pool.apply(server -> TargetStates.of(server, tables));
        }

        @Override
        public void close() {
            pool.close();
        }
    }

    /** @param maxLag within which a change to a target must close its gate */
    public TargetProbe(Migration migration, Environment environment, Duration maxLag) {
        this(
                new Servers(ClickHouse.pool(environment, migration.name() + ":sink-clickhouse")),
                migration.clock(),
                maxLag);
    }

    public TargetProbe(Targets targets, Clock clock, Duration maxLag) {
        this.targets = targets;
        this.clock = clock;
        this.interval = Collections.min(List.of(Duration.ofSeconds(10), maxLag.dividedBy(4)));
        this.sinceListing = new Stopwatch(clock);
    }

    @Override
    public void look(Survey survey, List<TableControl> tables) {
        List<Table> watched = tables.stream()
                .filter(control -> control.authority().underWay())
                .map(TableControl::table)
                .toList();
        if (sinceListing.hasRun(interval)
                || !watched.stream().map(Table::target).allMatch(seen::containsKey)) {
            Instant begun = clock.instant();
            list(survey, watched);
            seen.keySet().retainAll(watched.stream().map(Table::target).collect(toSet()));
            listedAt = begun;
            sinceListing.restart();
        } else {
            // Otherwise the next listing would find the snapshot's parts new, and the sink would have to run again.
            list(
                    survey,
                    watched.stream()
                            .filter(table -> isJustLoaded(survey, table))
                            .toList());
        }
    }

    private boolean isJustLoaded(Survey survey, Table table) {
        return requireNonNull(seen.get(table.target())).state.awaitsSnapshot && !awaitsSnapshot(survey.progress(table));
    }

    @Override
    public Goal goal(Survey survey, TableControl control) {
        ProgressStore store = survey.progress(control.table());
        BridgeProgress bridge = store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
        if (control.authority().fillsClickHouse() && awaitsSnapshot(store)) {
            return Goal.NONE;
        }
        Positions end = survey.logEnd(control.table());
        long backlogEnd = control.authority().underWay() ? bridge.storableEnd(control.table()) : 0;
        Seen state = seen.get(control.target());
        // A command may be waiting for one more look.
        long looks = store.isHurried()
                ? store.get(ProgressStore.TARGET).map(TargetWatch::looks).orElse(0L)
                : 0;
        return later -> later.get(ProgressStore.CLICKHOUSE)
                        .filter(sink -> sink.attempt() == null && sink.settled().reached(end, backlogEnd))
                        .isPresent()
                && (state == null
                        || watchOf(later, state)
                                .filter(watch -> watch.looks() > looks)
                                .isPresent());
    }

    private static boolean awaitsSnapshot(ProgressStore store) {
        return store.get(ProgressStore.BRIDGE).map(BridgeProgress::first).isEmpty()
                || store.get(SnapshotPlan.ENTRY)
                        .filter(SnapshotPlan::occupiesTarget)
                        .isPresent();
    }

    @Override
    public Optional<Long> unchanged(Survey survey, TableControl control) {
        return Optional.ofNullable(seen.get(control.target()))
                .flatMap(state -> watchOf(survey.progress(control.table()), state))
                .map(TargetWatch::looks);
    }

    @Override
    public Instant unchangedAt() {
        return listedAt;
    }

    /** Without the right to list them, every target counts as changed. Its task then closes the gate, and goes on storing rows. */
    private Map<TargetName, String> states(List<Table> tables) {
        try {
            return targets.states(tables);
        } catch (ThawException e) {
            e.rethrowUnless(ThawException.Kind.MISCONFIGURED);
            String unknown = clock.instant().toString();
            return tables.stream().collect(toMap(Table::target, table -> unknown));
        }
    }

    private void list(Survey survey, List<Table> tables) {
        Map<TargetName, String> parts = tables.isEmpty() ? Map.of() : states(tables);
        Instant ended = clock.instant();
        for (Table table : tables) {
            ProgressStore store = survey.progress(table);
            State state = new State(
                    requireNonNull(parts.get(table.target())),
                    awaitsSnapshot(store),
                    store.get(ProgressStore.CLICKHOUSE)
                            .map(ClickHouseProgress::rows)
                            .orElse(0L));
            seen.merge(table.target(), new Seen(state, ended), (old, next) -> old.state.equals(state) ? old : next);
        }
    }

    /** The sink's own look, if it came after the target had got into this state. */
    private Optional<TargetWatch> watchOf(ProgressStore store, Seen state) {
        return store.get(ProgressStore.TARGET)
                .filter(watch -> watch.at().isAfter(state.since) && !watch.at().isAfter(clock.instant()));
    }

    @Override
    public void close() {
        targets.close();
    }
}
