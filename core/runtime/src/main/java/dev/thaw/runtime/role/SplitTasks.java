package dev.thaw.runtime.role;

import static java.util.stream.Collectors.toMap;

import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/** The tasks that load the splits of open snapshots, whichever instance has the table. It has no thread of its own. */
public final class SplitTasks {
    private static final Duration SURVEY_IN_BACKFILL = Duration.ofSeconds(1);
    private static final Duration SURVEY_OTHERWISE = Duration.ofSeconds(3);

    /** A plan's tasks have work for as long as it is open. */
    private static final Scheduler.Need OPEN = new Scheduler.Need(() -> false, false);

    private final Migration migration;
    private final int lanes;
    private final Scheduler scheduler;
    private volatile List<Table> tables = List.of();
    private Duration surveyAge = SURVEY_IN_BACKFILL;

    /**
     * @param worker loads one free split, or returns at once if there is none
     * @param threads starts each run at once, on a thread of its own
     */
    public SplitTasks(Migration migration, Role worker, int lanes, Executor threads) {
        this.migration = migration;
        this.lanes = lanes;
        this.scheduler = new Scheduler(
                RoleName.BRIDGE.toString(),
                Scheduler.Lanes.fixed(lanes),
                TableLease.step(migration, RoleName.BRIDGE, worker),
                migration.clock(),
                threads);
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** Makes these the tables whose snapshots it helps with. With none, every run is told to stop. */
    public synchronized void serve(List<Table> all) {
        tables = all;
        if (all.isEmpty()) {
            scheduler.assign(List.of());
        }
    }

    /** Finds the open snapshots, and starts their tasks. */
    public void look() {
        Survey survey = migration.survey(surveyAge);
        List<TableControl> backfilling = tables.stream()
                .map(table -> survey.tables().get(table.target()))
                .filter(control -> control != null && control.phase() == Phase.BACKFILL && survey.covers(control))
                .toList();
        surveyAge = backfilling.isEmpty() ? SURVEY_OTHERWISE : SURVEY_IN_BACKFILL;
        assign(backfilling.stream()
                .flatMap(control -> IntStream.range(0, Math.min(lanes, openSplits(survey, control)))
                        .mapToObj(part -> new Task(control.target(), part)))
                .toList());
        scheduler.dispatch();
        scheduler.status();
    }

    private static int openSplits(Survey survey, TableControl control) {
        return survey.progress(control.table())
                .get(SnapshotPlan.ENTRY)
                .filter(SnapshotPlan::isOpen)
                .map(SnapshotPlan::splits)
                .orElse(0);
    }

    private synchronized void assign(List<Task> tasks) {
        if (!tables.isEmpty()) {
            scheduler.assign(tasks);
            scheduler.update(tasks.stream().collect(toMap(task -> task, task -> OPEN)));
        }
    }
}
