package dev.thaw.monitor;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TrimFailure;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.TrimPoint;
import dev.thaw.runtime.role.Supervisor;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.PolicyViolationException;

/**
 * Deletes from Thaw's topics what nothing needs any more. Each round deletes what the round before found, so that a record stays for
 * at least one period after its last use.
 */
public final class Trimmer {
    private static final Duration LONGEST_ROUND = Duration.ofMinutes(1);

    private final Migration migration;
    private final Broker kafka;
    private final Duration period;
    private final Supplier<Set<Table>> tables;
    private final Supervisor supervisor;
    private final Stopwatch sinceRound;
    private Map<TopicPartition, Long> found = Map.of();
    private final Map<TopicPartition, Long> trimmed = new HashMap<>();

    /** @param tables those that this instance has the lease on */
    public Trimmer(Migration migration, Duration period, Supplier<Set<Table>> tables) {
        this.migration = migration;
        this.kafka = migration.broker();
        this.period = period;
        this.tables = tables;
        this.sinceRound = new Stopwatch(migration.clock()).restart();
        this.supervisor = new Supervisor("parity-monitor", "trimming the topics", migration.clock(), this::awaitRound);
    }

    /** Does a round each period, unless that is zero. */
    public void start() {
        if (!period.isZero()) {
            supervisor.start();
        }
    }

    private void awaitRound() {
        while (!sinceRound.hasRun(period)) {
            supervisor.alive();
            Waiting.sleep(Duration.ofMillis(500));
            if (supervisor.isStopping()) {
                return;
            }
        }
        sinceRound.restart();
        round();
    }

    public void round() {
        Map<TopicPartition, Long> earlier = found;
        found = new HashMap<>();
        for (Table table : tables.get()) {
            supervisor.alive();
            look(table);
        }
        lookAtEvents();
        // Only what is still found counts, since a topic may have been created again, or a comparison begun.
        Map<TopicPartition, Long> due = new HashMap<>();
        found.forEach((partition, offset) -> {
            long before = Math.min(offset, earlier.getOrDefault(partition, 0L));
            if (before > trimmed.getOrDefault(partition, 0L)) {
                due.put(partition, before);
            }
        });
        delete(due);
        supervisor.worked();
    }

    /** A failure goes into each table's state, since a disk that fills up must not show in a log alone. */
    private void delete(Map<TopicPartition, Long> due) {
        try {
            kafka.deleteBefore(due);
        } catch (ApiException e) {
            TrimFailure failure = new TrimFailure(
                    e instanceof PolicyViolationException
                            ? "A policy of the cluster or of a topic refuses that."
                            : Failures.explainInRole(e).getMessage(),
                    migration.clock().instant().plus(period.multipliedBy(2)).plus(LONGEST_ROUND));
            tables.get().forEach(table -> migration.progress(table).post(TrimFailure.ENTRY, failure));
            throw e;
        }
        trimmed.putAll(due);
    }

    /** A command says that it compares before it picks its checkpoint. So the evidence is read first. */
    private void look(Table table) {
        Evidence evidence = Evidence.gather(migration, table.target());
        if (evidence.fault().isPresent()
                || evidence.control().isCleaned()
                || migration
                        .progress(table)
                        .getSettled(ProgressStore.COMPARING)
                        .filter(migration.clock().instant()::isBefore)
                        .isPresent()) {
            return;
        }
        Topics topics = migration.topics(table);
        TrimPoint.of(evidence).ifPresent(point -> {
            found.put(new TopicPartition(topics.backlog(), 0), point.backlog());
            for (int partition = 0; partition < table.partitions(); partition++) {
                long position = point.live().at(partition);
                TopicPartition dual = new TopicPartition(topics.dual(), partition);
                TopicPartition main = new TopicPartition(topics.main(), partition);
                found.put(position < Positions.MAIN ? dual : main, position & ~Positions.MAIN);
                // The seal leads a reader to main, so it stays until main itself shows that the log begins there.
                if (trimmed.containsKey(main)) {
                    found.put(
                            dual,
                            evidence.forwarder().orElseThrow().forwardedTo().at(partition));
                }
            }
        });
        Set<Long> resolved = evidence.control().resolvedDeadLetters();
        if (!resolved.isEmpty() && evidence.deadLetters() == 0) {
            found.put(new TopicPartition(topics.deadLetter(), 0), firstNeeded(topics.deadLetter(), resolved));
        }
    }

    /** Held changes stay even when they are settled, since comparisons go by them. */
    private long firstNeeded(String topic, Set<Long> resolved) {
        long end = Collections.max(resolved) + 1;
        LongSummaryStatistics needed = new LongSummaryStatistics();
        try (TopicReader reader = kafka.onDemandReader()) {
            reader.read(topic, reader.beginning(new TopicPartition(topic, 0)), end, record -> {
                if (!resolved.contains(record.offset())
                        || DeadLetter.read(record).hold() != null) {
                    needed.accept(record.offset());
                }
            });
        }
        return Math.min(end, needed.getMin());
    }

    /** The ledgers have all events before the topology's own offset. */
    private void lookAtEvents() {
        TopicView events = kafka.topic(Topics.parity(migration.name()));
        found.putAll(events.at(events.committed(StreamsRunner.applicationId(migration.name()))));
    }

    public void stop() {
        supervisor.stop();
    }
}
