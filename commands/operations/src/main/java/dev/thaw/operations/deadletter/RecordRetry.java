package dev.thaw.operations.deadletter;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Authority;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.RetryOrder;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.operations.Context;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.ruling.RecordValidator;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Sends dead-lettered records again, unless their keys have had a later write. The sinks may be far behind, so the live
 * log itself is read. The records are sent in a transaction, which commits only once the log has been read up to them,
 * so no write can slip in between the check and the send.
 */
final class RecordRetry {
    private static final int MAX_BATCH = 5_000;
    private static final int MAX_BATCH_BYTES = 32 << 20;
    private static final String OVERTAKEN =
            "its key may have been written since. Have the producer send the row as it is now, then dismiss it";

    private final Context context;
    private final Migration migration;
    private final TableControl control;
    private final Table table;
    private final RecordValidator validator;
    private final LongConsumer sent;
    private final BiConsumer<Long, String> stays;
    private final List<DeadLetter> letters = new ArrayList<>();
    private long letterBytes;

    /**
     * @param record what to send
     * @param filled see {@link LetterConverter.Converted}
     */
    private record Candidate(
            DeadLetter letter,
            ConsumerRecord<byte[], byte[]> record,
            Identity identity,
            String key,
            int partition,
            boolean filled) {

        Version version() {
            return requireNonNull(letter.version());
        }
    }

    /** The two callbacks take the id of each dead letter, the second with the reason. */
    RecordRetry(Context context, TableControl control, LongConsumer sent, BiConsumer<Long, String> stays) {
        this.context = context;
        this.migration = context.migration();
        this.control = control;
        this.table = control.table();
        this.validator = migration.validator(control);
        this.sent = sent;
        this.stays = stays;
    }

    void add(DeadLetter letter) {
        if (Markers.isOvertaken(letter.record().headers())) {
            stays.accept(letter.id(), OVERTAKEN);
            return;
        }
        letters.add(letter);
        letterBytes += letter.record().serializedValueSize();
        if (letters.size() == MAX_BATCH || letterBytes > MAX_BATCH_BYTES) {
            flush();
        }
    }

    void flush() {
        try (LetterConverter converter = new LetterConverter(context, control, validator.decoder())) {
            while (!letters.isEmpty()) {
                List<Candidate> batch = takeBatch(converter);
                if (!batch.isEmpty()) {
                    validator.refresh();
                    try (FencedWriter writer =
                                    context.kafka().fence(context.topics(table).prefix() + ".retry");
                            LiveLog log = migration.liveLog(table)) {
                        new Batch(batch, writer, log).run();
                    }
                }
            }
        }
        letterBytes = 0;
    }

    /** A record may grow as it is converted, so not all letters may fit into one batch. */
    private List<Candidate> takeBatch(LetterConverter converter) {
        converter.begin(List.copyOf(letters));
        List<Candidate> batch = new ArrayList<>();
        int taken = 0;
        for (long bytes = 0; taken < letters.size() && bytes <= MAX_BATCH_BYTES; taken++) {
            DeadLetter letter = letters.get(taken);
            try {
                LetterConverter.Converted converted = converter.convert(taken);
                ConsumerRecord<byte[], byte[]> record = converted.record();
                Identity identity = validator
                        .decoder()
                        .writes(record, requireNonNull(letter.version()))
                        .get(0)
                        .identity();
                batch.add(new Candidate(
                        letter,
                        record,
                        identity,
                        table.keyOf(identity),
                        table.partitionOf(identity),
                        converted.filled()));
                bytes += record.value().length;
            } catch (UnfitException e) {
                stays.accept(letter.id(), e.getMessage());
            }
        }
        letters.subList(0, taken).clear();
        return batch;
    }

    private final class Batch {
        private final List<Candidate> batch;
        private final FencedWriter writer;
        private final LiveLog log;
        private final RetryOrder order = new RetryOrder();
        private final Set<String> keys;
        private Positions readTo;

        Batch(List<Candidate> batch, FencedWriter writer, LiveLog log) {
            this.batch = batch;
            this.keys = batch.stream().map(Candidate::key).collect(Collectors.toSet());
            this.writer = writer;
            this.log = log;
            Positions from = migration.logEnd(table).now();
            for (Candidate one : batch) {
                long first = one.version().partition() == one.partition
                        ? one.version().position()
                        : 0;
                from = from.with(one.partition, Math.min(from.at(one.partition), first));
            }
            // ClickHouse has applied what is gone from the live topics.
            this.readTo = from.max(control.phase() == Phase.COMPLETE ? log.beginningAfterRetention() : log.beginning());
        }

        /** Sends as many as it can at once. After a write came in between, it judges them again and sends half as many. */
        void run() {
            Positions start = readTo;
            readUpTo(migration.logEnd(table).now());
            Set<String> unsettled = table.hasKey() ? askWarehouses(start) : Set.of();
            Set<String> overtaken = new HashSet<>();
            Deque<Candidate> left = new ArrayDeque<>(batch);
            for (int size = left.size(); !left.isEmpty(); ) {
                List<Candidate> some = new ArrayList<>();
                while (!left.isEmpty() && some.size() < size) {
                    Candidate one = left.removeFirst();
                    RetryOrder.Verdict verdict = order.verdict(one.key, one.version());
                    if (verdict == RetryOrder.Verdict.SENT) {
                        sent.accept(one.letter.id());
                    } else if (verdict == RetryOrder.Verdict.OVERTAKEN) {
                        overtaken.add(one.key);
                        stays.accept(one.letter.id(), OVERTAKEN);
                    } else if (one.filled && overtaken.contains(one.key)) {
                        stays.accept(
                                one.letter.id(),
                                "it leaves out a value, and an earlier dead letter of its key stays. Dismiss that, and retry");
                    } else if (unsettled.contains(one.key)) {
                        stays.accept(
                                one.letter.id(),
                                "the warehouses do not agree on its key yet. Retry once `thaw verify` finds them equal");
                    } else {
                        some.add(one);
                    }
                }
                if (!some.isEmpty() && !send(some)) {
                    Collections.reverse(some);
                    some.forEach(left::addFirst);
                    size = Math.max(1, some.size() / 2);
                }
            }
        }

        private void readUpTo(Positions end) {
            log.read(readTo, end, record -> {
                for (Write write : validator.keptWrites(record)) {
                    String key = table.keyOf(write.identity());
                    Optional<Version> retried = Markers.retried(record.record().headers());
                    // Without a key, a retry has another row id than the record that it repeats.
                    if (keys.contains(key) || retried.isPresent()) {
                        order.written(key, record.version(), retried.orElse(null));
                    }
                }
            });
            readTo = readTo.max(end);
        }

        /**
         * Notes the writes that are not in the part of the log that was read, such as those made straight in Snowflake.
         *
         * @return the keys for which Snowflake may have such a write that ClickHouse has not got yet
         */
        private Set<String> askWarehouses(Positions start) {
            List<Identity> identities = batch.stream().map(Candidate::identity).toList();
            Map<String, Row> stored = new HashMap<>();
            Optional<Checkpoint> snapshot = migration
                    .progress(table)
                    .get(ProgressStore.BRIDGE)
                    .map(BridgeProgress::first)
                    .map(first -> new Checkpoint(1, first, 0));
            try (ClickHouse clickhouse = context.clickhouse("dead-letters")) {
                for (Write write : new TargetTable(clickhouse, table).findKeysOf(identities)) {
                    String key = table.keyOf(write.identity());
                    Version version = write.version();
                    int partition = table.partitionOf(write.identity());
                    if (!version.isFromLog() || version.position() < start.at(partition)) {
                        // A row that the user or a split loaded stands for Snowflake's row in the snapshot.
                        Version least =
                                snapshot.map(first -> first.version(partition)).orElse(version);
                        order.written(key, Collections.max(List.of(version.inPartition(partition), least)), null);
                    }
                    Optional.ofNullable(write.row()).ifPresent(row -> stored.put(key, row));
                }
            }
            if (control.authority().side() != Authority.Side.SNOWFLAKE) {
                return Set.of();
            }

            Map<String, Row> current = new HashMap<>();
            try (Snowflake snowflake = context.snowflake("dead-letters")) {
                context.skipGuard(snowflake, control)
                        .read(() -> new SourceTable(snowflake, table).findKeysOf(snowflake.now(), identities))
                        .forEach(row -> current.put(table.keyOf(table.identityOf(row)), row));
            }
            return keys.stream()
                    .filter(key -> !table.same(current.get(key), stored.get(key)))
                    .collect(Collectors.toSet());
        }

        /**
         * Sends the records in an open transaction, reads the log up to the first of them, and commits only if that showed
         * no later write to their keys and no other record lies among them. Otherwise it aborts, and returns false.
         */
        private boolean send(List<Candidate> some) {
            Topics topics = context.topics(table);
            boolean sealed = migration.logEnd(table).isSealed();
            List<Future<RecordMetadata>> sends = some.stream()
                    .map(one -> writer.send(Markers.retry(
                            one.record, one.version(), sealed ? topics.main() : topics.dual(), one.partition, one.key)))
                    .toList();
            Map<Integer, LongSummaryStatistics> offsets = sends.stream()
                    .map(Waiting::result)
                    .collect(Collectors.groupingBy(
                            RecordMetadata::partition, Collectors.summarizingLong(RecordMetadata::offset)));
            Positions first = readTo;
            for (Map.Entry<Integer, LongSummaryStatistics> partition : offsets.entrySet()) {
                first = first.with(
                        partition.getKey(),
                        (sealed ? Positions.MAIN : 0) + partition.getValue().getMin());
            }
            Positions before = readTo;
            readUpTo(first);
            // A record among these cannot be read until they are committed, and one behind the seal would be forwarded.
            boolean metSeal = !sealed
                    && !before.reached(first)
                    && offsets.keySet().stream()
                            .anyMatch(partition -> log.positions().at(partition) >= Positions.MAIN);
            if (metSeal) {
                readTo = before;
            }
            if (metSeal
                    || offsets.values().stream().anyMatch(run -> run.getMax() - run.getMin() >= run.getCount())
                    || some.stream()
                            .anyMatch(one -> order.verdict(one.key, one.version()) != RetryOrder.Verdict.SEND)) {
                writer.abort();
                return false;
            }
            writer.commit();
            some.forEach(one -> sent.accept(one.letter.id()));
            return true;
        }
    }
}
