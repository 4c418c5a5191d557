package dev.thaw.cutover;

import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.table.SourceName;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** {@code complete} and {@code abort}. Both can be run again, and neither deletes any of the user's data. */
public final class Ending {
    private static final Duration RETENTION_AFTERWARDS = Duration.ofDays(7);

    private final Context context;
    private final Migration migration;
    private final Phase end;
    private final @Nullable String force;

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
    public Ending(Context context, Phase end, @Nullable String force) {
        this.context = context;
        this.migration = context.migration();
        this.end = end;
        this.force = force;
    }

    public Outcome run(Table table, Wait wait) {
        TableControl control = context.control(table);
        List<String> left = new ArrayList<>();
        boolean missedWrites = false;
        if (control.phase() != end) {
            requireLegal(control);
            if (end == Phase.COMPLETE && force == null) {
                missedWrites = !new Completion(context, control).complete(wait);
            } else {
                migration
                        .controlLog()
                        .transition(control, end, force == null ? List.of() : List.of("No row was compared."), force);
            }
        }
        if (missedWrites) {
            left.add(
                    "Someone wrote to " + table
                            + " in Snowflake just as the migration ended, and ClickHouse may lack that write. Find it with CHANGES, and copy it.");
        }
        Evidence evidence = context.evidence(table);
        List<String> removed = tidy(evidence, left);
        return new Outcome(
                table.source().toString(),
                end,
                MigrationRecord.write(context.config(), evidence, removed, left),
                evidence.control().lastStep().orElseThrow().transition().evidence(),
                missedWrites,
                removed,
                left);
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
        Table table = evidence.control().table();
        Topics topics = migration.topics(table);
        boolean live = Authority.of(evidence.control()).hasProducers();
        List<String> removed = new ArrayList<>();
        // An unfinished batch is read again from the backlog.
        if (end == Phase.ABORTED
                || evidence.clickhouse()
                        .filter(sink ->
                                sink.applied().backlog() >= evidence.bridge().backlogEnd())
                        .isPresent()) {
            Waiting.result(migration
                    .kafka()
                    .admin()
                    .deleteTopics(migration
                            .kafka()
                            .topicIds(List.of(topics.backlog()))
                            .keySet())
                    .all());
            removed.add("The topic " + topics.backlog() + ".");
        } else {
            left.add("The topic " + topics.backlog()
                    + ". It holds changes made in Snowflake at the very end, which ClickHouse did not get.");
        }
        if (end == Phase.COMPLETE) {
            left.add("The table " + table + " in Snowflake, and the jobs that write or read it.");
            if (live) {
                dropPositions(table, removed, left);
                expire(topics);
                left.add("Keep sink-clickhouse running for as long as producers write to " + topics.main()
                        + ", and the forwarder while any writes to " + topics.dual()
                        + ". Both topics now keep records for " + RETENTION_AFTERWARDS.toDays() + " days.");
            }
        } else {
            left.add("The table " + table.target() + " in ClickHouse, which is no longer kept up to date.");
            if (live) {
                left.add(
                        "Keep `thaw run` going until the producers write to Snowflake by themselves again. Then remove the table "
                                + PositionTable.name(migration.name(), table) + " and the topics " + topics.dual()
                                + " and " + topics.main() + ".");
            }
        }
        left.add("Once nothing runs any more: the other topics whose names start with " + migration.name()
                + ". and their subjects in the registry.");
        return removed;
    }

    private void dropPositions(Table table, List<String> removed, List<String> left) {
        SourceName name = PositionTable.name(migration.name(), table);
        try (Snowflake snowflake = context.snowflake("complete")) {
            snowflake.execute(new PositionTable(snowflake, migration.name(), table).dropStatement());
            removed.add("The table " + name + " in Snowflake.");
        } catch (SnowflakeException e) {
            left.add("The table " + name + " in Snowflake, which Thaw could not drop. " + e.getMessage());
        }
    }

    private void expire(Topics topics) {
        Collection<AlterConfigOp> change = List.of(new AlterConfigOp(
                new ConfigEntry("retention.ms", Long.toString(RETENTION_AFTERWARDS.toMillis())),
                AlterConfigOp.OpType.SET));
        Waiting.result(migration
                .kafka()
                .admin()
                .incrementalAlterConfigs(Stream.of(topics.dual(), topics.main())
                        .collect(Collectors.toMap(
                                topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic), topic -> change)))
                .all());
    }
}
