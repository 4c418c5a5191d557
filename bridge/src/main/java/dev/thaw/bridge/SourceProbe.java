package dev.thaw.bridge;

import static dev.thaw.model.Intervals.tick;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Pool;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Drift;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.Probe;
import dev.thaw.snowflake.ColumnIdentity;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceSchema;
import dev.thaw.snowflake.SourceStates;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the tables that need a new checkpoint. Once an interval it asks Snowflake for the state of all of them. A checkpoint that was
 * taken after a table got into its state stands for as long as that state does.
 */
public final class SourceProbe implements Probe {
    /** No one statement gives the columns of all tables, so each table's are read at one look in so many. */
    private static final int LOOKS_PER_DESCRIBE = 12;

    private static final Duration MARGIN = Duration.ofMillis(200);

    private final Migration migration;
    private final Settings settings;
    private final Pool<SourceAccount> sessions;
    private final Map<TargetName, Seen> seen = new HashMap<>();
    /** The oldest state of each table that no checkpoint covers yet. A table that changes at each look would otherwise never be due. */
    private final Map<TargetName, Seen> owed = new HashMap<>();

    private final Map<TargetName, DdlWatch> ddlWatches = new HashMap<>();
    private long looks;
    private long tick;
    private Instant lookedAt = Instant.EPOCH;
    private Instant unchangedAt = Instant.EPOCH;

    /**
     * @param state all that a checkpoint depends on
     * @param since on Snowflake's clock: a time at which the table was in that state
     * @param dueAt on this machine's clock: when a checkpoint can be later than {@code since}, and the table's interval allows one
     */
    private record Seen(List<Object> state, Instant since, Instant dueAt) {}

    /**
     * As in the config.
     *
     * @param interval the shortest of the tables' own
     */
    public record Settings(
            Duration interval, Function<TargetName, Duration> intervalOf, Duration settle, Duration maxLag) {
        static Settings of(Config config) {
            Duration shortest = Collections.min(config.tables().stream()
                    .map(table -> config.interval(table.target()))
                    .toList());
            return new Settings(
                    shortest, config::interval, config.settle(), config.gate().maxLag());
        }
    }

    public SourceProbe(Migration migration, Environment environment, Config config) {
        this(
                migration,
                () -> new SnowflakeAccount(new Snowflake(environment, migration.name() + ":bridge")),
                Settings.of(config));
    }

    public SourceProbe(Migration migration, Supplier<SourceAccount> connect, Settings settings) {
        this.migration = migration;
        this.settings = settings;
        this.sessions = new Pool<>(connect, SourceAccount::close);
    }

    @Override
    public void look(Survey survey, List<TableControl> tables) {
        Instant now = migration.clock().instant();
        if (tick(now, settings.interval) != tick
                || !tables.stream().map(TableControl::target).allMatch(seen::containsKey)) {
            if (now.isAfter(lookedAt.plus(settings.maxLag).plus(settings.interval))) {
                // A gap in watching is not parity.
                seen.clear();
            }
            sessions.use(session -> ask(session, survey, tables));
            tick = tick(now, settings.interval);
            lookedAt = now;
        }
    }

    @Override
    public Goal goal(Survey survey, TableControl control) {
        ProgressStore store = survey.progress(control.table());
        if (Backfill.isDone(store, control, store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE))) {
            return later -> migration.controlLog().recent(control.target()).phase() != Phase.BACKFILL;
        }
        Seen last = requireNonNull(seen.get(control.target()));
        Seen due = owed.merge(
                control.target(), last, (old, next) -> covers(control, old).isMet(store) ? next : old);
        Optional<BridgeProgress> bridge = store.get(ProgressStore.BRIDGE);
        if (store.isHurried()) {
            // The command needs a checkpoint that is later than its own start, or than a record.
            long issued = bridge.map(BridgeProgress::issued).orElse(0L);
            return later -> later.get(ProgressStore.BRIDGE)
                    .filter(next -> next.issued() > issued && isCurrent(next, Instant.EPOCH))
                    .isPresent();
        }
        boolean urgent = checkpoint(store).isEmpty()
                || bridge.filter(known -> known.repaired() < control.repairRequested())
                        .isPresent();
        return urgent || !migration.clock().instant().isBefore(due.dueAt) ? covers(control, due) : Goal.NONE;
    }

    /** A command gets a new checkpoint and not an older one extended, since only that takes a look at the table's DDL. */
    @Override
    public Optional<Long> unchanged(Survey survey, TableControl control) {
        ProgressStore store = survey.progress(control.table());
        return store.isHurried()
                        || !covers(control, requireNonNull(seen.get(control.target())))
                                .isMet(store)
                ? Optional.empty()
                : checkpoint(store).map(Checkpoint::number);
    }

    @Override
    public Instant unchangedAt() {
        return unchangedAt;
    }

    private static Optional<Checkpoint> checkpoint(ProgressStore store) {
        return store.get(ProgressStore.BRIDGE).map(BridgeProgress::checkpoint);
    }

    private static Goal covers(TableControl control, Seen state) {
        return store -> store.get(ProgressStore.BRIDGE)
                .filter(bridge -> isCurrent(bridge, state.since) && bridge.repaired() >= control.repairRequested())
                .isPresent();
    }

    private static boolean isCurrent(BridgeProgress bridge, Instant since) {
        Checkpoint checkpoint = bridge.checkpoint();
        return checkpoint != null
                && bridge.window() == null
                && !checkpoint.time().isBefore(since);
    }

    private void ask(SourceAccount session, Survey survey, List<TableControl> tables) {
        Instant before = session.now();
        List<SourceName> names = tables.stream()
                .flatMap(control ->
                        Stream.concat(Stream.of(control.table().source()), positions(control.table()).stream()))
                .toList();
        Map<SourceName, SourceStates.State> states = session.states(names);
        Map<TargetName, Boolean> altered = new HashMap<>();
        for (TableControl control : tables) {
            Table table = control.table();
            if (Math.floorMod(table.target().hashCode() + looks, LOOKS_PER_DESCRIBE) == 0
                    && seen.containsKey(table.target())
                    && !hasRecentCheckpoint(survey.progress(table))) {
                altered.put(table.target(), isAltered(session.schema(table.source()), table, survey.progress(table)));
            }
        }
        Instant after = session.now();
        seen.keySet().retainAll(tables.stream().map(TableControl::target).collect(toSet()));
        for (TableControl control : tables) {
            note(survey, control, states, altered.getOrDefault(control.target(), false), after);
        }
        looks++;
        unchangedAt = before.minus(settings.settle);
    }

    /** The columns were checked for it. */
    private boolean hasRecentCheckpoint(ProgressStore store) {
        return checkpoint(store)
                .filter(last -> last.time().isAfter(unchangedAt.minus(settings.interval)))
                .isPresent();
    }

    private boolean isAltered(SourceSchema schema, Table table, ProgressStore store) {
        try {
            if (new Drift(table, schema.columns()).change().isPresent()) {
                return true;
            }
            DdlWatch watch = ddlWatches.computeIfAbsent(table.target(), target -> new DdlWatch(migration.clock()));
            return checkpoint(store)
                    .filter(last -> watch.isOutdated(new ColumnIdentity(schema, table), last.offset()))
                    .isPresent();
        } catch (ThawException e) {
            e.rethrowIfUnavailable();
            return true;
        }
    }

    private Optional<SourceName> positions(Table table) {
        return table.writers() == Writers.KAFKA
                ? Optional.of(PositionTable.name(migration.name(), table))
                : Optional.empty();
    }

    /** The monitor reads only at a new checkpoint, so one is also needed for a write after the cutover, and for a change to the target. */
    private void note(
            Survey survey,
            TableControl control,
            Map<SourceName, SourceStates.State> states,
            boolean altered,
            Instant time) {
        Table table = control.table();
        Optional<SourceStates.State> source = Optional.ofNullable(states.get(table.source()));
        Optional<SourceStates.State> positions = positions(table).map(states::get);
        List<Object> state = List.of(
                source.isEmpty() || altered ? looks : source,
                positions,
                control.definitionNumber(),
                control.authority(),
                control.authority().holdsSnowflakeChanges()
                        ? survey.progress(table)
                                .get(ProgressStore.CLICKHOUSE)
                                .map(sink -> sink.settled().live())
                        : "",
                changedTarget(survey.progress(table), table));
        Seen old = seen.get(table.target());
        if (old != null && old.state.equals(state)) {
            return;
        }
        Instant now = migration.clock().instant();
        Duration own = settings.intervalOf.apply(table.target());
        Instant dueAt = now.plus(settings.settle).plus(MARGIN);
        if (old != null && tick(now, own) == tick(lookedAt, own)) {
            dueAt = Collections.max(List.of(dueAt, Instant.ofEpochMilli((tick(now, own) + 1) * own.toMillis())));
        }

        seen.put(table.target(), new Seen(state, time, dueAt));
    }

    /** The mark that a target gets when Thaw begins to watch it needs no checkpoint of its own. */
    private String changedTarget(ProgressStore store, Table table) {
        Ledger ledger = Ledger.of(migration.verdicts(), table.target());
        return store.get(ProgressStore.TARGET)
                .map(TargetWatch::mark)
                .filter(mark -> ledger.wasComparedWhole() && !ledger.accountsFor(mark))
                .orElse("");
    }

    @Override
    public void close() {
        sessions.close();
    }
}
