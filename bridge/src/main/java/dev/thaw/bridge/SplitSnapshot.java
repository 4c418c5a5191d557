package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.bridge.source.SourceReader;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnapshotPlan.State;
import dev.thaw.protocol.progress.SnapshotPlan.Unload;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceHistory;
import dev.thaw.snowflake.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bridge's part in a snapshot that has splits: it plans them, adds up their progress, and completes the checkpoint. The
 * rows are moved by {@link SplitWorker}s. If the splits cannot be finished, the bridge catches up by comparison.
 */
final class SplitSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(SplitSnapshot.class);
    private static final Duration BETWEEN_SUMS = Duration.ofMillis(250);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(5);

    private final Migration migration;
    private final Table table;
    private final ProgressStore store;
    private final Lease lease;
    private final BacklogWriter backlog;
    private final Bridge.Sources sources;
    private final Bridge.Settings settings;
    private final String folder;
    private final Instant skipConfirmed;

    SplitSnapshot(
            Migration migration,
            TableControl control,
            Lease lease,
            BacklogWriter backlog,
            Bridge.Sources sources,
            Bridge.Settings settings) {
        this.migration = migration;
        this.table = control.table();
        this.store = migration.progress(table);
        this.skipConfirmed = store.skipConfirmed(control);
        this.lease = lease;
        this.backlog = backlog;
        this.sources = sources;
        this.settings = settings;
        this.folder = migration.topics(table).stageFolder(control.defined().topicIds());
    }

    /** Does nothing for a snapshot that is read in one piece. Returns false if the lease ended while there are splits. */
    boolean run() {
        SnapshotPlan plan = store.getSettled(SnapshotPlan.ENTRY).or(this::begin).orElse(null);
        if (plan != null && plan.state() == State.UNLOADING) {
            plan = unload(plan);
        }
        if (plan != null && plan.state() == State.OPEN) {
            plan = awaitSplits(plan);
        }
        return plan == null || plan.state() == State.OVER || (plan.state() == State.CLOSED && end(plan));
    }

    private Optional<SnapshotPlan> begin() {
        if (backlog.progress().first() != null) {
            return Optional.empty();
        }
        SourceFacts facts = sources.history().facts();
        SplitPlanner planner = new SplitPlanner(table, sources.history(), settings.splitRows());
        SourceName stage = usableStage();
        if ((stage == null && (settings.backfillRate() > 0 || !planner.isLarge(facts)))
                || !sources.clickhouse().isEmpty()) {
            return Optional.empty();
        }
        SourceReader reader = new SourceReader(
                sources.history(),
                new ReadPlan(table, settings.settle(), null, null, null, skipConfirmed),
                migration.sleeper());
        Optional<SourceOffset> offset = Optional.empty();
        while (offset.isEmpty() && lease.isActive()) {
            offset = reader.firstOffset();
        }
        return offset.map(backlog::issue).map(target -> {
            SnapshotPlan plan = stage == null
                    ? new SnapshotPlan(State.OPEN, target, planner.slices(facts, target.time()), null)
                    : new SnapshotPlan(State.UNLOADING, target, List.of(), new Unload(stage, "", 0, List.of()));
            LOG.info(
                    "{}: backfilling{} {}",
                    table,
                    facts.rows() == 0 ? "" : " about " + Formats.count(facts.rows(), "row"),
                    stage == null ? "in " + plan.splits() + " splits" : "through " + stage);
            return commit(
                    plan,
                    new Window(target, 0, facts.rows(), false, migration.clock().instant()));
        });
    }

    /** The load of a file that is cut short cannot be repeated exactly for a materialized view. The sink's inserts can. */
    private @Nullable SourceName usableStage() {
        if (settings.stage() != null && sources.clickhouse().feedsViews()) {
            LOG.info("{}: the target feeds a materialized view, so the rows go through Kafka and not the stage", table);
            return null;
        }
        return settings.stage();
    }

    /** Each attempt has a folder of its own, since an earlier one may still be writing. */
    private SnapshotPlan unload(SnapshotPlan plan) {
        if (!isReadable(plan) || settings.stage() == null) {
            return commit(plan.in(State.CLOSED), window());
        }
        Stage stage = stage(plan);
        String attempt = folder + UUID.randomUUID() + "/";
        String url = stage.url() + attempt;
        List<StagedFile> files = stage.unload(
                table, plan.target().time(), sources.history().facts().bytes(), attempt);
        if (!sources.history().identity().look(plan.target().offset()).isSame()) {
            return commit(plan.in(State.CLOSED), window());
        }
        Window window = window();
        return commit(
                new SnapshotPlan(
                        State.OPEN,
                        plan.target(),
                        List.of(),
                        new Unload(stage.name(), url, table.columns().size(), files)),
                new Window(
                        window.target(),
                        0,
                        files.stream().mapToLong(StagedFile::rows).sum(),
                        false,
                        window.startedAt()));
    }

    private Stage stage(SnapshotPlan plan) {
        return sources.stages().apply(requireNonNull(plan.unload()).stage());
    }

    private boolean isReadable(SnapshotPlan plan) {
        SourceHistory history = sources.history();
        if (!history.facts().createdOn().equals(plan.target().offset().tableCreated())) {
            return false;
        }
        history.requireAsDefined();
        return history.identity().look(plan.target().offset()).isSame()
                && history.reaches(plan.target().time());
    }

    /** Returns the plan as it is if the lease ends first. */
    private SnapshotPlan awaitSplits(SnapshotPlan plan) {
        Stopwatch sinceSum = new Stopwatch(migration.clock());
        Stopwatch sinceCheck = new Stopwatch(migration.clock());
        while (lease.await(() -> sinceSum.hasRun(BETWEEN_SUMS))) {
            sinceSum.restart();
            List<SplitProgress> splits = progress(plan);
            if (splits.stream().allMatch(SplitProgress::finished)) {
                return commit(plan.in(State.CLOSED), sum(splits));
            } else if (sinceCheck.hasRun(BETWEEN_CHECKS)) {
                // Files need no Snowflake any more. Taking `stage` out of the config is the way to give them up.
                if (plan.unload() == null ? !isReadable(plan) : settings.stage() == null) {
                    return commit(plan.in(State.CLOSED), sum(splits));
                }
                sinceCheck.restart();
            }
            Window window = sum(splits);
            if (!window.equals(window())) {
                backlog.commit(plan.target(), window, null);
            }
            requireNoProblem(splits);
            lease.worked();
        }
        return plan;
    }

    private void requireNoProblem(List<SplitProgress> splits) {
        for (int split = 0; split < splits.size(); split++) {
            Optional<String> problem = store.get(SplitProgress.claim(split)).map(SplitProgress.Claim::problem);
            if (problem.isPresent() && !splits.get(split).finished()) {
                throw ThawException.refused("Split " + (split + 1) + " of " + splits.size()
                        + " has failed, and is tried again. " + problem.get());
            }
        }
    }

    private List<SplitProgress> progress(SnapshotPlan plan) {
        return IntStream.range(0, plan.splits())
                .mapToObj(split -> store.get(SplitProgress.entry(split)).orElse(SplitProgress.NONE))
                .toList();
    }

    private Window sum(List<SplitProgress> splits) {
        backlog.adopt(splits.stream().map(SplitProgress::output).reduce(BacklogOutput.NONE, BacklogOutput::plus));
        return window().doneTo(splits.stream().mapToLong(SplitProgress::done).sum());
    }

    private boolean end(SnapshotPlan plan) {
        List<SplitProgress> splits = new ArrayList<>();
        for (int split = 0; split < plan.splits(); split++) {
            if (store.get(SplitProgress.entry(split))
                    .filter(SplitProgress::finished)
                    .isEmpty()) {
                migration.fenceSplit(table, split).close();
            }
            SplitProgress last = store.getSettled(SplitProgress.entry(split)).orElse(SplitProgress.NONE);
            SplitProgress.Load load = last.load();
            if (!lease.await(() -> load == null || sources.loads().test(load))) {
                return false;
            }
            splits.add(last);
        }
        Unload unload = plan.unload();
        if (unload != null) {
            stage(plan).remove(folder);
        }
        Window window = sum(splits);
        if (!splits.stream().allMatch(SplitProgress::finished)
                || (unload != null && unload.url().isEmpty())) {
            commit(plan.in(State.OVER), null);
            return true;
        } else if (unload != null && storedRows() < window.total()) {
            // The repair finds the rows that were left out, and gives each its dead letter.
            migration.controlLog().requestOwnRepair(table.target());
        }
        backlog.add(plan.in(State.OVER));
        backlog.complete(plan.target(), Minutes.ALL, ForeignWrites.NONE);
        return true;
    }

    private long storedRows() {
        return sources.clickhouse().estimate(Minutes.ALL, new Grouping.ByTime(1 << 20)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private Window window() {
        return requireNonNull(backlog.progress().window());
    }

    private SnapshotPlan commit(SnapshotPlan plan, @Nullable Window window) {
        backlog.add(plan);
        backlog.commit(plan.target(), window, null);
        return plan;
    }
}
