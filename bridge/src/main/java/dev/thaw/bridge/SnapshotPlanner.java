package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.snapshot.Scans;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.progress.BridgeProgress.Window;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnapshotPlan.Pass;
import dev.thaw.protocol.progress.SnapshotPlan.State;
import dev.thaw.protocol.progress.SnapshotPlan.Unload;
import dev.thaw.snowflake.SourceHistory;
import dev.thaw.snowflake.Stage;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has Snowflake scan or unload the table, and stores the list of splits that this gives. */
final class SnapshotPlanner {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotPlanner.class);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(5);

    final BacklogWriter backlog;
    final Bridge.Sources sources;
    final Clock clock;
    private final Bridge.Settings settings;
    private final String folder;
    private final Stopwatch sinceCheck;

    /** @param folder the table's own in a stage */
    SnapshotPlanner(
            BacklogWriter backlog, Bridge.Sources sources, Bridge.Settings settings, String folder, Clock clock) {
        this.backlog = backlog;
        this.sources = sources;
        this.settings = settings;
        this.folder = folder;
        this.clock = clock;
        this.sinceCheck = new Stopwatch(clock);
    }

    /** Returns nothing if the table was altered while it was scanned. */
    Optional<SnapshotPlan> begin(SourceOffset offset) {
        Table table = backlog.table();
        Checkpoint target = backlog.issue(offset);
        SourceName stage = settings.stage();
        if (stage != null && !sources.clickhouse().feedsViews()) {
            LOG.info("{}: backfilling through {}", table, stage);
            return Optional.of(commit(
                    SnapshotPlan.of(target, new Unload(stage, "", 0, List.of())).in(State.UNLOADING),
                    sources.history().facts().rows()));
        } else if (stage != null) {
            // The load of a file that is cut short cannot be repeated exactly for a view. Thaw's own inserts can.
            LOG.info("{}: the target feeds a materialized view, so the rows do not go through the stage", table);
        }

        return scan(target, Pass.FIRST).map(this::open);
    }

    /**
     * Scans the table again at the time of a closed plan, for the rows that the target still lacks. Returns nothing if they can be
     * found only by comparison: a row with no key cannot be looked up, and a stage's files were given up on purpose.
     */
    Optional<SnapshotPlan> scanAgain(SnapshotPlan closed) {
        Checkpoint target = closed.target();
        if (closed.scan() == null
                || !backlog.table().hasKey()
                || !isSame(target)
                || !sources.history().reaches(target.time())) {
            return Optional.empty();
        }
        sources.history().requireAsDefined();
        return scan(target, Pass.REPEATED);
    }

    private Optional<SnapshotPlan> scan(Checkpoint target, Pass pass) {
        Scans scans = sources.splits().warehouses().scans();
        SnapshotPlan.Scan scan = scans.run(target.time(), settings.splitRows(), pass);
        // A query's columns are fixed once it runs, so the look that counts comes after it.
        if (!isSame(target)) {
            scans.forget(scan);
            return Optional.empty();
        }
        SnapshotPlan plan = SnapshotPlan.of(target, scan);
        return Optional.of(sources.clickhouse().feedsViews() ? plan.feedingViews() : plan);
    }

    /** Opens the plan of a scan to the workers. */
    SnapshotPlan open(SnapshotPlan plan) {
        long rows = requireNonNull(plan.scan()).rows().stream()
                .mapToLong(Long::longValue)
                .sum();
        LOG.info(
                "{}: backfilling {} in {}",
                backlog.table(),
                Formats.count(rows, "row"),
                Formats.count(plan.splits(), "split"));
        return commit(plan, rows);
    }

    /** Returns the plan open, or closed if it must be given up. Each attempt has a folder of its own, since an earlier one may still be writing. */
    SnapshotPlan unload(SnapshotPlan plan) {
        SourceHistory history = sources.history();
        Checkpoint target = plan.target();
        if (settings.stage() == null || !isSame(target) || !history.reaches(target.time())) {
            return commit(plan.in(State.CLOSED), 0);
        }
        history.requireAsDefined();
        Table table = backlog.table();
        Stage stage = stage(plan);
        String attempt = folder + UUID.randomUUID() + "/";
        String url = stage.url() + attempt;
        List<StagedFile> files =
                stage.unload(table, target.time(), history.facts().bytes(), attempt);
        if (!isSame(target)) {
            return commit(plan.in(State.CLOSED), 0);
        }
        return commit(
                SnapshotPlan.of(
                        target, new Unload(stage.name(), url, table.columns().size(), files)),
                files.stream().mapToLong(StagedFile::rows).sum());
    }

    /** Why the splits that are left should not be loaded, if so. It looks only every few seconds. */
    Optional<String> obstacle(SnapshotPlan plan) {
        if (!sinceCheck.hasRun(BETWEEN_CHECKS)) {
            return Optional.empty();
        }
        sinceCheck.restart();
        SnapshotPlan.Scan scan = plan.scan();
        if (scan == null) {
            // Files need no Snowflake any more.
            return settings.stage() == null ? Optional.of("the config no longer has a stage") : Optional.empty();
        } else if (!sources.history()
                .facts()
                .createdOn()
                .equals(plan.target().offset().tableCreated())) {
            return Optional.of("the table was replaced in Snowflake");
        } else if (!sources.splits().warehouses().scans().isReadable(scan)) {
            return Optional.of("Snowflake no longer has its result as it was read");
        }
        return changedColumns(plan.target());
    }

    /**
     * A result is not changed by later DDL, so that alone is no obstacle, and needs no warehouse to be kept awake. But a snapshot can
     * take hours. A new column must be noticed meanwhile, since its records wait, and a renamed one needs the target free of splits.
     */
    private Optional<String> changedColumns(Checkpoint target) {
        try {
            sources.history().requireAsDefined();
            return Optional.empty();
        } catch (ThawException e) {
            e.rethrowIfUnavailable();
            if (isSame(target)) {
                throw e;
            }
            return Optional.of("the table's columns were altered in Snowflake");
        }
    }

    /** Frees whatever held the splits. */
    void discard(SnapshotPlan plan) {
        if (plan.scan() != null) {
            sources.splits().warehouses().scans().forget(plan.scan());
        } else if (plan.unload() != null) {
            stage(plan).remove(folder);
        }
    }

    /** Whether the source is still the table that it was at the checkpoint, with the same columns under their names. */
    private boolean isSame(Checkpoint target) {
        return sources.history().identity().look(target.offset()).isSame();
    }

    private Stage stage(SnapshotPlan plan) {
        return sources.stages().apply(requireNonNull(plan.unload()).stage());
    }

    private SnapshotPlan commit(SnapshotPlan plan, long rows) {
        sinceCheck.restart();
        backlog.commit(plan, new Window(plan.target(), 0, rows, false, clock.instant()));
        return plan;
    }
}
