package dev.thaw.operations.complete;

import static org.apache.kafka.common.config.ConfigResource.Type.TOPIC;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.ScratchWindowTable;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.core.ThawException;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.Context;
import dev.thaw.operations.KafkaRemoval;
import dev.thaw.operations.MirroredViews;
import dev.thaw.operations.Suites;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.cutover.InsertGuard;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.Stage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** {@code complete} and {@code abort}. Both can be run again, and neither deletes any of the user's data. */
public final class Ending {
    private static final Duration RETENTION_AFTERWARDS = Duration.ofDays(7);

    private final Context context;
    private final Phase end;
    private final @Nullable String force;
    private final Quiet quiet;
    private final Suites suites;
    private @Nullable MirroredViews views;

    /** How Thaw knows that nothing writes a mirror in Snowflake any more. */
    public enum Quiet {
        /** It has seen no write for {@code gate.quietFor}. */
        OBSERVED,
        /** The operator says so. */
        DECLARED
    }

    /**
     * @param evidence what was proven, and what could not be
     * @param missedWrites whether the table was written in Snowflake in the instant that it ended
     */
    public record Outcome(
            String source,
            Phase phase,
            Path record,
            List<String> evidence,
            boolean missedWrites,
            List<String> removed,
            List<String> left) {}

    /**
     * @param end COMPLETE or ABORTED
     * @param force the reason to complete without proof
     */
    public Ending(Context context, Phase end, @Nullable String force, Quiet quiet) {
        this.quiet = quiet;
        this.context = context;
        this.end = end;
        this.force = force;
        this.suites = new Suites(context, "complete");
    }

    public Outcome run(Table table, WaitLimit wait) {
        TableControl control = context.control(table);
        List<String> left = new ArrayList<>();
        boolean missedWrites = false;
        if (control.phase() != end) {
            requireLegal(control);
            context.requireNoRebuild(table);
            if (end == Phase.COMPLETE) {
                left.addAll(frozenViews(table));
            }
            if (end == Phase.COMPLETE && force == null) {
                missedWrites = !new Completion(context, table, control, suites, quiet).complete(wait);
            } else {
                context.controlLog()
                        .transition(control, end, force == null ? List.of() : List.of("No row was compared."), force);
            }
        }
        if (missedWrites) {
            left.add(
                    "Someone wrote to " + table
                            + " in Snowflake just as the migration ended, and ClickHouse may lack that write. Find it with CHANGES, and copy it.");
        }
        if (end == Phase.COMPLETE) {
            handOver(context.control(table), left);
        }
        Evidence evidence = context.evidence(table);
        List<String> removed = tidy(evidence, left);
        Path record = context.directory()
                .resolve(context.topics(evidence.control().table()).prefix() + ".record.md");
        MigrationRecord.write(record, evidence, removed, left);
        List<String> proven =
                evidence.control().lastStep().orElseThrow().transition().evidence();
        return new Outcome(table.source().toString(), end, record, proven, missedWrites, removed, left);
    }

    private List<String> frozenViews(Table table) {
        if (views == null) {
            views = force == null ? MirroredViews.lookUp(context, "complete") : MirroredViews.recorded(context);
        }
        return views.inputs().containsKey(table.source())
                ? List.of(table.target() + " holds the rows that the view last had, and does not follow the tables"
                        + " under it. Replace it with a view in ClickHouse.")
                : views.warningsFor(table);
    }

    /** Thaw writes no more to a mirror, so that is released at once. */
    private void handOver(TableControl control, List<String> left) {
        if (control.authority().hasProducers()) {
            if (!control.isReleased()) {
                new InsertGuard(context, control.table()).raise();
            }
            return;
        }
        try {
            left.addAll(Release.ofMirror(context, control));
        } catch (ThawException e) {
            left.add("Write nothing to " + control.target() + " until `thaw release` has succeeded. " + e.getMessage());
        }
    }

    private void requireLegal(TableControl control) {
        if (!control.phase().leadsTo(end, control.table().writers())) {
            String advice = control.phase().isOver()
                    ? "Leave it out with --table."
                    : end == Phase.COMPLETE ? "Run `thaw cutover` first." : "Run `thaw rollback` first.";
            throw ThawException.refused(
                    control.table() + " is in " + control.phase() + ", which does not lead to " + end + ". " + advice);
        }
    }

    /** Returns what was removed, and adds to what is left. */
    private List<String> tidy(Evidence evidence, List<String> left) {
        Table table = evidence.table();
        Topics topics = context.topics(table);
        boolean live = evidence.authority().hasProducers();
        List<String> removed = new ArrayList<>();
        // An unfinished batch is read again from the backlog.
        long applied =
                evidence.clickhouse().map(sink -> sink.applied().backlog()).orElse(-1L);
        if (end == Phase.ABORTED || applied >= evidence.bridge().backlogEnd()) {
            new KafkaRemoval(context.kafka().admin()).deleteTopics(topics.backlog()::equals);
            removed.add("The topic " + topics.backlog() + ".");
        } else {
            left.add("The topic " + topics.backlog()
                    + ". It holds changes made in Snowflake at the very end, which ClickHouse did not get.");
        }
        removeFiles(evidence.control(), removed, left);
        if (end == Phase.COMPLETE) {
            left.add("The table " + table + " in Snowflake, and the jobs that write or read it.");
            if (live) {
                dropPositions(table, removed, left);
                expire(topics);
                left.add("Keep sink-clickhouse running for as long as producers write to " + topics.main()
                        + ", and the forwarder while any writes to " + topics.dual()
                        + ". Both topics now keep records for " + RETENTION_AFTERWARDS.toDays()
                        + " days. `thaw release` hands the table to other writers.");
            }
        } else {
            left.add("The table " + table.target() + " in ClickHouse, which is no longer kept up to date.");
            dropWindowTables(table, left);
            evidence.relay()
                    .filter(RelayProgress::hasStarted)
                    .ifPresent(
                            relay -> left.add(
                                    "The relay goes on feeding Snowflake from " + relay.topic()
                                            + ". To hand that back, stop it, and start the earlier reader at the offsets in `thaw status --json`."));
            if (live) {
                left.add(
                        "Keep `thaw run` going until the producers write to Snowflake by themselves again. Then remove the table "
                                + PositionTable.name(context.name(), table) + ".");
            }
        }
        left.add("Its other topics and their schemas, which `thaw clean` removes.");
        return removed;
    }

    private void removeFiles(TableControl control, List<String> removed, List<String> left) {
        context.migration()
                .progress(control.table())
                .getSettled(SnapshotPlan.ENTRY)
                .filter(SnapshotPlan::occupiesTarget)
                .map(SnapshotPlan::unload)
                .ifPresent(unload -> {
                    String folder = context.topics(control.table())
                            .stageFolder(control.defined().topicIds());
                    String files = "The files under " + folder + " in the stage " + unload.stage();
                    try (Snowflake snowflake = context.snowflake("abort")) {
                        new Stage(snowflake, unload.stage()).remove(folder);
                        removed.add(files + ".");
                        if (unload.url().isEmpty()) {
                            left.add(
                                    files
                                            + " that an unload which was under way may still write. Run `thaw abort` again later.");
                        }
                    } catch (SnowflakeException e) {
                        left.add(files + ", which Thaw could not remove. " + e.getMessage());
                    }
                });
    }

    private void dropWindowTables(Table table, List<String> left) {
        if (table.writers() == Writers.SNOWFLAKE) {
            try (ClickHouse clickhouse = context.clickhouse("abort")) {
                ScratchWindowTable.dropAll(clickhouse, table);
            } catch (ThawException e) {
                left.add("Any table whose name starts with " + table.target() + TargetDdl.WINDOW_INFIX + ". "
                        + e.getMessage());
            }
        }
    }

    private void dropPositions(Table table, List<String> removed, List<String> left) {
        SourceName name = PositionTable.name(context.name(), table);
        try (Snowflake snowflake = context.snowflake("complete")) {
            snowflake.execute(new PositionTable(snowflake, context.name(), table).dropStatement());
            removed.add("The table " + name + " in Snowflake.");
        } catch (SnowflakeException e) {
            left.add("The table " + name + " in Snowflake, which Thaw could not drop. " + e.getMessage());
        }
    }

    private void expire(Topics topics) {
        Collection<AlterConfigOp> change = List.of(new AlterConfigOp(
                new ConfigEntry("retention.ms", Long.toString(RETENTION_AFTERWARDS.toMillis())),
                AlterConfigOp.OpType.SET));
        var changes = Map.of(
                new ConfigResource(TOPIC, topics.dual()), change, new ConfigResource(TOPIC, topics.main()), change);
        Waiting.result(context.kafka().admin().incrementalAlterConfigs(changes).all());
    }
}
