package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;

/** One instance of a role: a task for each table that it has, with the goal that the role's probe sets. It has no thread of its own. */
public final class TableTasks {
    private static final Duration BETWEEN_GOAL_CHECKS = Duration.ofMillis(30);

    private final Migration migration;
    private final RoleName name;
    private final Probe probe;
    private final Scheduler scheduler;
    private final HeartbeatWriter heartbeat;
    private final Map<TargetName, Table> tables = new LinkedHashMap<>();

    /** @param threads starts each run at once, on a thread of its own */
    public TableTasks(Migration migration, RoleName name, Role role, Probe probe, int lanes, Executor threads) {
        this.migration = migration;
        this.name = name;
        this.probe = probe;
        this.heartbeat = new HeartbeatWriter(migration, name);
        this.scheduler = new Scheduler(
                name.toString(),
                Scheduler.Lanes.withSpares(lanes),
                TableLease.step(migration, name, role),
                migration.clock(),
                threads);
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** Its task begins with the next look. */
    public synchronized void add(Table table) {
        tables.put(table.target(), table);
    }

    /** Leaves the table to another instance. */
    public void remove(Table table) {
        synchronized (this) {
            tables.remove(table.target());
            scheduler.remove(Task.of(table.target()));
        }
        heartbeat.handOver(table);
    }

    /** Tells every run to stop, and forgets the tables. */
    public synchronized void removeAll() {
        tables.clear();
        scheduler.assign(List.of());
    }

    /**
     * Finds out which tables have work, and starts their tasks. If the probe fails or hangs, its last findings stand.
     *
     * @param maxAge of a survey that may be used again
     */
    public void look(Duration maxAge) {
        if (isEmpty()) {
            return;
        }
        Survey survey = migration.survey(maxAge);
        List<TableControl> served = assign(survey);
        scheduler.dispatch();
        heartbeat.reclaim(survey);
        List<TableControl> covered = served.stream().filter(survey::covers).toList();
        if (!covered.isEmpty()) {
            probe.look(survey, covered);
        }
        Map<Task, Scheduler.Need> needs = new HashMap<>();
        Map<TargetName, Long> unchanged = new HashMap<>();
        for (TableControl control : served) {
            need(survey, control, unchanged).ifPresent(need -> needs.put(Task.of(control.target()), need));
        }
        heartbeat.note(unchanged, probe.unchangedAt());
        scheduler.update(needs);
        scheduler.dispatch();
    }

    private synchronized List<TableControl> assign(Survey survey) {
        List<TableControl> served = tables.keySet().stream()
                .map(survey.tables()::get)
                .filter(control -> control != null && name.serves(control))
                .toList();
        scheduler.assign(
                served.stream().map(control -> Task.of(control.target())).toList());
        return served;
    }

    /** A table that cannot be judged holds up no other. Its own run says what is wrong with it. */
    private Optional<Scheduler.Need> need(Survey survey, TableControl control, Map<TargetName, Long> unchanged) {
        if (!survey.covers(control)) {
            return Optional.of(Scheduler.Need.UNKNOWN);
        }
        try {
            Probe.Goal goal = probe.goal(survey, control);
            probe.unchanged(survey, control).ifPresent(number -> unchanged.put(control.target(), number));
            ProgressStore surveyed = survey.progress(control.table());
            ProgressStore fresh = surveyed.within(BETWEEN_GOAL_CHECKS);
            return surveyed.isHurried() || !goal.isMet(surveyed)
                    ? Optional.of(new Scheduler.Need(() -> goal.isMet(fresh), surveyed.isHurried()))
                    : Optional.empty();
        } catch (ThawException e) {
            return Optional.of(Scheduler.Need.UNKNOWN);
        }
    }

    /**
     * Tells the other processes how the tables are. It is to be called every few seconds.
     *
     * @param problem what is wrong with the instance as a whole
     */
    public void beat(Optional<String> problem) {
        heartbeat.write(health(), problem);
    }

    /** Tells them that the role no longer runs on the tables of its last beat. */
    public void sayStopped() {
        heartbeat.writeStopped();
    }

    /** Each table's own. One that does not need the role is healthy. */
    public synchronized Map<Table, Health> health() {
        Map<Task, Scheduler.Status> status = scheduler.status();
        Instant now = migration.clock().instant();
        Scheduler.Status unserved = new Scheduler.Status(Instant.EPOCH, null);
        return tables.values().stream().collect(toMap(table -> table, table -> {
            Scheduler.Status own = status.getOrDefault(Task.of(table.target()), unserved);
            return new Health(heartbeat.instance(), now, own.workedAt(), false, own.problem(), true);
        }));
    }

    private synchronized boolean isEmpty() {
        return tables.isEmpty();
    }

    /** Those that have a lane. */
    public synchronized Set<Table> working() {
        return scheduler.running().stream()
                .map(task -> tables.get(task.target()))
                .collect(toSet());
    }
}
