package dev.thaw.operations.complete;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.ScratchWindowTable;
import dev.thaw.clickhouse.schema.TargetRelease;
import dev.thaw.clickhouse.schema.TargetSchema;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.operations.Context;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.verify.Verification;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.relay.engine.KafkaEngine;
import dev.thaw.relay.engine.RecentRecords;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** {@code release}: hands a table to other writers. Each step can be repeated, so a run that is killed is finished by the next. */
public record Release(Context context, Supplier<WaitLimit> waits) {
    private static final Duration SHORTEST_QUIET = Duration.ofSeconds(1);
    private static final Duration LONGEST_QUIET = Duration.ofSeconds(10);

    /**
     * @param group the consumer group that has the offsets of the table's topic, if it has one
     * @param statements those for a Kafka engine table and its view, which go on from there
     */
    public record Outcome(
            String source,
            String target,
            @Nullable String group,
            Map<Integer, Long> offsets,
            List<String> statements,
            List<String> notes) {}

    /** What later writers of the table have to keep to, if anything. */
    public static Optional<String> ruleForWriters(Table table) {
        List<Column> sorting = new ArrayList<>(table.identityColumns());
        sorting.removeAll(table.keyColumns());
        return table.hasMovableRows()
                ? Optional.of(table.target() + " has an `orderBy`, so later writers must never change a key's "
                        + sorting.stream().map(Column::targetName).collect(joining(" or "))
                        + " by an insert: the key would then have two rows. They have to delete its row first.")
                : Optional.empty();
    }

    /** Returns what the user should know. */
    static List<String> ofMirror(Context context, TableControl control) {
        try (ClickHouse clickhouse = context.clickhouse("release")) {
            record(context, clickhouse, control);
            return isDue(context, clickhouse, control.table()) ? handOver(context, clickhouse, control) : List.of();
        }
    }

    /** Whether a release that is in the control log has yet to change the target. */
    static boolean isDue(Context context, ClickHouse clickhouse, Table table) {
        return context.migration()
                        .progress(table)
                        .getSettled(ProgressStore.HANDED_OVER)
                        .isEmpty()
                && new TargetRelease(clickhouse, table).isDue();
    }

    private static List<String> handOver(Context context, ClickHouse clickhouse, TableControl control) {
        Table table = control.table();
        ScratchWindowTable.dropAll(clickhouse, table);
        List<String> notes = new ArrayList<>(new TargetRelease(clickhouse, table)
                .run(Optional.ofNullable(control.defined().feed())
                        .map(feed -> "that stores a record only once if its topic's next reader repeats it")));
        context.migration()
                .progress(table)
                .post(ProgressStore.HANDED_OVER, context.clock().instant());
        ruleForWriters(table).ifPresent(notes::add);
        return notes;
    }

    public Outcome run(Table table) {
        TableControl control = context.control(table);
        if (control.phase() != Phase.COMPLETE) {
            throw ThawException.refused(table + " is in " + control.phase().label(table.writers()) + ". "
                    + (control.phase().isOver() ? "Leave it out with --table." : "Run `thaw complete` first."));
        }
        context.requireNoRebuild(table);
        List<String> notes = new ArrayList<>(List.of(table + " is released, and Thaw need not run for it."));
        if (!control.authority().hasProducers()) {
            notes.addAll(ofMirror(context, control));
            return new Outcome(table.toString(), table.target().toString(), null, Map.of(), List.of(), notes);
        }
        Optional<RelayProgress> relay;
        try (ClickHouse clickhouse = context.clickhouse("release")) {
            if (!control.isReleased()) {
                requireReady(control);
            }
            record(context, clickhouse, control);
            relay = stopRelay(control);
            if (isDue(context, clickhouse, table)) {
                long letters = drain(table).deadLetters();
                if (letters > 0) {
                    notes.add("See `thaw dead-letters list` for " + Formats.count(letters, "dead letter")
                            + " from its last records.");
                }
                notes.addAll(handOver(context, clickhouse, control));
            }
        }
        return relay.map(stopped -> handOverTopic(control, stopped, notes))
                .orElse(new Outcome(table.toString(), table.target().toString(), null, Map.of(), List.of(), notes));
    }

    private void requireReady(TableControl control) {
        Table table = control.table();
        Evidence evidence = drain(table);
        if (!evidence.blockingTroubles().isEmpty() && control.defined().feed() != null) {
            throw refusal(table, String.join(" ", evidence.blockingTroubles()));
        } else if (evidence.deadLetters() > 0) {
            throw refusal(
                    table,
                    context.gate(evidence).condition(Gate.Name.DEAD_LETTERS).detail());
        } else if (evidence.relay().filter(relay -> !relay.hasStarted()).isPresent()) {
            throw refusal(table, "The relay never took over its topic. See `thaw status`.");
        } else if (control.defined().feed() == null && isStillWritten(context, table)) {
            throw refusal(
                    table,
                    "A producer still writes to Thaw's topics, and without Thaw its rows would reach no table. Move it to ClickHouse first.");
        }
    }

    static boolean isStillWritten(Context context, Table table) {
        LiveLogEnd log = context.migration().logEnd(table);
        List<Positions> before = List.of(log.ofDual(), log.now());
        Duration quiet = Collections.max(List.of(
                SHORTEST_QUIET, Collections.min(List.of(context.config().gate().quietFor(), LONGEST_QUIET))));
        return Waiting.until(quiet, () -> !before.equals(List.of(log.ofDual(), log.now())));
    }

    private static ThawException refusal(Table table, String reason) {
        return ThawException.refused(table + " cannot be released yet. " + reason);
    }

    private static void record(Context context, ClickHouse clickhouse, TableControl control) {
        if (control.isReleased()) {
            return;
        } else if (!new TargetSchema(clickhouse, control.table()).exists()) {
            throw ThawException.refused(control.target() + " is gone from ClickHouse. Restore it.");
        }
        context.controlLog().redefine(control.redefined(control.table(), Cause.RELEASED, context.clock()));
    }

    /** Fencing ends the relay's open transaction, so the offsets that are stored then are its last. */
    private Optional<RelayProgress> stopRelay(TableControl control) {
        if (control.defined().feed() == null) {
            return Optional.empty();
        }
        context.migration().fence(control.table(), RoleName.RELAY).close();
        return context.migration().progress(control.table()).getSettled(ProgressStore.RELAY);
    }

    private Evidence drain(Table table) {
        WaitLimit wait = waits.get();
        Positions end = Verification.logEnd(context, table, wait);
        return context.await(
                table,
                wait,
                "sink-clickhouse to store the last records. Keep `thaw run` going, and run `thaw release` again",
                seen -> seen.clickhouse()
                        .filter(sink -> sink.settled().reached(end, 0))
                        .isPresent());
    }

    /** Offsets that the group has already are its own, and stay. */
    private Outcome handOverTopic(TableControl control, RelayProgress relay, List<String> notes) {
        Table table = control.table();
        String group = context.topics(table).prefix() + ".clickhouse";
        SourceTopic topic = new SourceTopic(context.kafka(), relay.topic());
        if (topic.committed(group).isEmpty()) {
            Map<TopicPartition, OffsetAndMetadata> offsets = topic.at(relay.next()).entrySet().stream()
                    .collect(toMap(Map.Entry::getKey, offset -> new OffsetAndMetadata(offset.getValue())));
            Waiting.result(context.kafka()
                    .admin()
                    .alterConsumerGroupOffsets(group, offsets)
                    .all());
        }
        TopicFeed feed = requireNonNull(control.defined().feed());
        String brokers =
                String.valueOf(context.kafka().properties(Map.of(), Map.of()).get("bootstrap.servers"));
        RecordConverter converter = RecordConverter.of(
                control,
                context.migration().decoder(control),
                context.registry(),
                relay.layout(),
                CurrentRows.NONE,
                context.clock());
        KafkaEngine.Source source = new KafkaEngine.Source(
                brokers,
                group,
                context.environment().url("SCHEMA_REGISTRY_URL").orElseThrow(),
                RecentRecords.of(
                        topic,
                        feed.topic().format(),
                        context.registry(),
                        record -> converter.keyOf(record).map(table::keyOf)),
                relay.next());
        KafkaEngine engine = new KafkaEngine(table, feed, source);
        List<String> statements = engine.statements(relay.layout());
        notes.add("Nothing reads " + relay.topic() + " for it now. The group " + group
                + " stands at the next record, and Kafka forgets an idle group after a week by default.");
        if (!statements.isEmpty() && !table.appendOnly()) {
            notes.add(
                    "The engine cannot see a tombstone. If a producer may come to delete rows with one, use a connector instead.");
        }
        notes.add(
                statements.isEmpty()
                        ? engine.objection().orElse("ClickHouse's Kafka engine cannot read these records by itself.")
                                + " Start a connector or a ClickPipe with that group."
                        : "To go on from there, run this in ClickHouse, with any sign-in that Kafka or the registry needs:");
        return new Outcome(table.toString(), table.target().toString(), group, relay.next(), statements, notes);
    }
}
