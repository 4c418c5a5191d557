package dev.thaw.operations.complete;

import static java.util.stream.Collectors.toSet;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.monitor.StreamsRunner;
import dev.thaw.operations.Context;
import dev.thaw.operations.KafkaRemoval;
import dev.thaw.operations.TableResults;
import dev.thaw.protocol.kafka.TopicSpec;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.runtime.role.RoleRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code clean}: removes what Thaw has left in Kafka and the registry. It goes by exact names, and never by a prefix, since users have
 * topics and groups that start with the migration's name too. A run that is cut short is finished by the next.
 */
public record Cleanup(Context context) {
    /**
     * @param left why the topics that all tables share are still there, if they are
     * @param refused whether that takes a step of the operator's
     */
    public record Outcome(
            List<String> topics,
            List<String> groups,
            @Nullable String left,
            boolean refused) {}

    /** The tables that were named, or else those that are released or aborted. The config may no longer have those. */
    public TableResults<Table> candidates(List<String> names) {
        Map<TargetName, TableControl> all = context.controlLog().tables(Duration.ZERO);
        TableResults<Table> chosen = names.isEmpty()
                ? new TableResults<>(
                        all.values().stream()
                                .filter(Cleanup::hasEnded)
                                .map(TableControl::table)
                                .toList(),
                        List.of())
                : TableResults.of(context.config().select(names), TableConfig::source, context::table);
        return chosen.then(table -> table, this::requireUnneeded);
    }

    private static boolean hasEnded(TableControl control) {
        return control.isReleased() || control.phase() == Phase.ABORTED;
    }

    private Table requireUnneeded(Table table) {
        TableControl control = context.control(table);
        if (control.isCleaned()) {
            return table;
        } else if (!hasEnded(control)) {
            throw refusal(table, "It is in " + control.phase().label(table.writers()) + ". Release or abort it first.");
        }
        Evidence evidence = context.evidence(table);
        if (evidence.fault().isPresent()) {
            throw refusal(table, evidence.fault().get());
        } else if (evidence.deadLetters() > 0) {
            throw refusal(
                    table,
                    "It has " + Formats.count(evidence.deadLetters(), "dead letter")
                            + ", which would be lost. See `thaw dead-letters list`, and retry or dismiss them.");
        } else if (control.isReleased() && isReleaseUnfinished(table)) {
            throw refusal(table, "Its release was cut short. Run `thaw release` again.");
        } else if (control.authority().hasProducers()) {
            requireNoWriter(evidence);
        }
        return table;
    }

    private boolean isReleaseUnfinished(Table table) {
        try (ClickHouse clickhouse = context.clickhouse("clean")) {
            return Release.isDue(context, clickhouse, table);
        }
    }

    private void requireNoWriter(Evidence evidence) {
        Table table = evidence.table();
        RelayProgress relay = evidence.relay().filter(RelayProgress::hasStarted).orElse(null);
        if (relay != null && evidence.isRunning(RoleName.RELAY)) {
            throw refusal(
                    table,
                    "The relay still feeds Snowflake from " + relay.topic()
                            + ". Stop it, and start the earlier reader.");
        } else if (relay != null) {
            context.say("The relay stopped in " + relay.topic() + " before these offsets, by partition: " + relay.next()
                    + ". Thaw is about to forget them.");
        }
        if (Release.isStillWritten(context, table)) {
            throw refusal(table, "Its topics still get records. Move their producers first.");
        }
        requireStored(table);
    }

    /** A transaction's marker takes an offset too, so what lies beyond a reader's progress has to be read. */
    private void requireStored(Table table) {
        Evidence evidence = context.evidence(table);
        boolean aborted = evidence.phase() == Phase.ABORTED;
        Positions stored = (aborted
                        ? evidence.snowflake().map(SnowflakeProgress::applied)
                        : evidence.clickhouse().map(sink -> sink.applied().live()))
                .orElse(Positions.start(table.partitions()));
        LiveLogEnd end = context.migration().logEnd(table);
        AtomicLong waiting = new AtomicLong();
        try (LiveLog log = context.migration().liveLog(table)) {
            log.read(stored, end.now(), record -> waiting.incrementAndGet());
        }
        if (waiting.get() > 0
                || evidence.forwarder()
                        .filter(forwarder -> !forwarder.forwardedTo().reached(end.ofDual()))
                        .isPresent()) {
            throw refusal(
                    table,
                    "Its topics have records that " + (aborted ? "Snowflake" : "ClickHouse")
                            + " has not got. Keep `thaw run` going until they are stored, and see `thaw status`.");
        }
    }

    private static ThawException refusal(Table table, String reason) {
        return ThawException.refused(table + " cannot be cleaned up yet. " + reason);
    }

    /** Makes the roles let go of a table. Its topics are looked at once more, since the question may have stood for long. */
    public Table retire(Table table) {
        TableControl control = context.control(table);
        if (!control.isCleaned()) {
            if (control.authority().hasProducers()) {
                requireStored(table);
            }
            Cause cause = control.isReleased() ? Cause.RELEASED : Cause.ALTERED;
            context.controlLog()
                    .redefine(control.redefined(control.table(), cause, context.clock())
                            .withoutTopics());
        }
        return table;
    }

    /** Removes the topics of every retired table and, with the last table, what all of them share. */
    public Outcome remove() {
        Collection<TableControl> all =
                context.controlLog().tables(Duration.ZERO).values();
        KafkaRemoval removal = new KafkaRemoval(context.kafka().admin());
        Set<String> own = all.stream()
                .filter(TableControl::isCleaned)
                .map(TableControl::table)
                .flatMap(table -> TopicSpec.of(context.topics(table), table).stream())
                .map(TopicSpec::name)
                .collect(toSet());
        if (!removal.awaitNoMember(
                groups()::contains,
                member -> member.assignment().topicPartitions().stream()
                        .anyMatch(partition -> own.contains(partition.topic())))) {
            throw ThawException.unavailable(
                    "A `thaw run` has not let go of these tables. Stop it, and run `thaw clean` again.");
        }
        context.registry()
                .deleteSubjects(subject -> own.stream().anyMatch(topic -> SchemaRegistry.isSubjectOf(topic, subject)));
        List<String> topics = new ArrayList<>(removal.deleteTopics(own::contains));

        long others = all.stream().filter(control -> !control.isCleaned()).count();
        if (others > 0) {
            return new Outcome(
                    topics,
                    List.of(),
                    "The shared topics stay for " + Formats.count(others, "other table") + ".",
                    false);
        } else if (!removal.awaitNoMember(groups()::contains, member -> true)) {
            return new Outcome(
                    topics,
                    List.of(),
                    "The shared topics are in use. Stop `thaw run`, and run `thaw clean` again.",
                    true);
        }
        List<String> groups = removal.deleteGroups(groups()::contains);
        String control = Topics.control(context.name());
        Set<String> shared = new HashSet<>(StreamsRunner.ownTopics(context.name()));
        TopicSpec.shared(context.name()).forEach(spec -> shared.add(spec.name()));
        topics.addAll(removal.deleteTopics(topic -> shared.contains(topic) && !topic.equals(control)));
        // It goes last, since it says what there is to remove.
        topics.addAll(removal.deleteTopics(control::equals));
        return new Outcome(topics, groups, null, false);
    }

    /** The group that {@code release} leaves for a topic's next reader is not among them. */
    private Set<String> groups() {
        return Stream.concat(
                        Stream.of(RoleName.values()).map(role -> RoleRunner.groupId(context.name(), role)),
                        Stream.of(StreamsRunner.applicationId(context.name())))
                .collect(toSet());
    }
}
