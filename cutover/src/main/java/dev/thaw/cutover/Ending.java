package dev.thaw.cutover;

import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.Words;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Writers;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** {@code complete} and {@code abort}. Both can be run again, and neither deletes any of the user's data. */
public final class Ending {
    private static final Duration RETENTION_AFTERWARDS = Duration.ofDays(7);

    private final Context context;
    private final Migration migration;
    private final Phase end;

    public record Outcome(String source, Phase phase, Path record, List<String> removed, List<String> left) {}

    /** @param end COMPLETE or ABORTED */
    public Ending(Context context, Phase end) {
        this.context = context;
        this.migration = context.migration();
        this.end = end;
    }

    public List<Outcome> run(List<Table> tables, Instant deadline) {
        Map<TableControl, List<String>> evidence = new LinkedHashMap<>();
        for (Table table : tables) {
            TableControl control = context.control(table);
            if (control.phase() != end) {
                requireLegal(control);
                evidence.put(control, end == Phase.COMPLETE ? prove(table, deadline) : List.of());
            }
        }
        evidence.forEach((control, seen) -> migration.controlLog().transition(control, end, seen, null));
        return tables.stream().map(this::tidy).toList();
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

    private List<String> prove(Table table, Instant deadline) {
        context.progress().accept("Comparing every row of " + table + ".");
        Verification verification = Verification.of(context, table, deadline);
        Evidence evidence = context.evidence(table);
        List<String> unresolved = new ArrayList<>(evidence.troubles());
        if (!verification.equal()) {
            unresolved.add(verification.summary() + " Run `thaw verify`, then `thaw repair`.");
        }
        if (evidence.deadLetters() > 0) {
            unresolved.add(
                    Words.count(evidence.deadLetters(), "dead letter") + " to resolve. See `thaw dead-letters list`.");
        }
        if (!unresolved.isEmpty()) {
            throw ThawException.refused(table + " cannot be completed yet:\n  - " + String.join("\n  - ", unresolved));
        }
        return List.of(
                "Every row was compared at " + verification.at() + ": " + Words.count(verification.rows(), "row")
                        + ", all equal.",
                "No dead letter is unresolved.");
    }

    private Outcome tidy(Table table) {
        Evidence evidence = context.evidence(table);
        Topics topics = migration.topics(table);
        boolean live = table.writers() == Writers.KAFKA;
        List<String> removed = new ArrayList<>();
        List<String> left = new ArrayList<>();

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
        return new Outcome(
                table.source().toString(),
                end,
                MigrationRecord.write(context.config(), evidence, removed, left),
                removed,
                left);
    }

    private void dropPositions(Table table, List<String> removed, List<String> left) {
        try (Snowflake snowflake = context.snowflake("complete")) {
            PositionTable positions = new PositionTable(snowflake, migration.name(), table);
            try {
                snowflake.execute(positions.dropStatement());
                removed.add("The table " + positions.name() + " in Snowflake.");
            } catch (SnowflakeException e) {
                left.add(
                        "Thaw could not drop its own table (" + e.getMessage() + ") Run: " + positions.dropStatement());
            }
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
