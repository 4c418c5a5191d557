package dev.thaw.relay.lookup;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.ruling.RecordValidator;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the end of the live log into {@link RecentWrites}, from where a warehouse stands or from the first unresolved dead letter. It goes
 * by what is committed, whoever wrote it, so it is right after a crash and beside a retry.
 */
final class LogTail implements AutoCloseable {
    private static final long MAX_BYTES = 64 << 20;
    private static final Duration FOR_FORWARDER = Duration.ofSeconds(10);

    private final Migration migration;
    private final Table table;
    private final Topics topics;
    private final ProgressStore store;
    private final RecordValidator validator;
    private final Function<ConsumerRecord<byte[], byte[]>, Optional<Identity>> keyOf;
    private final LiveLog log;
    private final RecentWrites recent;

    /** The ids of the dead letters, by their records' places. */
    private final Map<Version, Long> unresolved = new HashMap<>();

    private final Positions beginning;
    private Positions readTo;
    private long lettersReadTo;

    LogTail(
            Migration migration,
            TableControl control,
            Function<ConsumerRecord<byte[], byte[]>, Optional<Identity>> keyOf) {
        this.migration = migration;
        this.table = control.table();
        this.topics = migration.topics(table);
        this.store = migration.progress(table);
        this.validator = migration.validator(control);
        this.keyOf = keyOf;
        this.recent = new RecentWrites(table.partitions(), MAX_BYTES);
        this.readTo = Positions.start(table.partitions());
        try (LiveLog whole = migration.liveLog(table)) {
            this.beginning = control.phase() == Phase.COMPLETE ? whole.beginningAfterRetention() : whole.beginning();
        }
        this.log = migration.liveLog(table);
    }

    /**
     * The order matters. A dead letter is committed with the sink's progress past its record, and a retry before the letter is resolved. So
     * each write that is not stored shows as a record, as a letter, or as its retry.
     *
     * @param applied how far the warehouse had the log before this call
     */
    RecentWrites catchUp(Positions applied) {
        Positions lettered = store.get(ProgressStore.CLICKHOUSE)
                .map(sink -> sink.applied().live())
                .orElse(beginning);
        readLetters();
        Positions from = applied.min(lettered);
        for (Version letter : unresolved.keySet()) {
            from = from.includes(letter) ? from.with(letter.partition(), letter.position()) : from;
        }
        readTo = readTo.max(from).max(beginning);
        recent.forget(applied.max(beginning));
        readToEnd();
        recent.keepMissed(letter -> !lettered.includes(letter) || unresolved.containsKey(letter));
        return recent;
    }

    private void readLetters() {
        String topic = topics.deadLetter();
        long end = migration.broker().exists(topic) ? migration.broker().end(topic) : 0;
        if (end == lettersReadTo && unresolved.isEmpty()) {
            return;
        }
        Set<Long> resolved = migration.controlLog().current(table.target()).resolvedDeadLetters();
        unresolved.values().removeIf(resolved::contains);
        if (end > lettersReadTo) {
            try (TopicReader reader = migration.broker().onDemandReader()) {
                reader.read(
                        topic, Math.max(lettersReadTo, reader.beginning(new TopicPartition(topic, 0))), end, record -> {
                            DeadLetter letter = DeadLetter.read(record);
                            if (letter.kind() == DeadLetter.Kind.RECORD && !resolved.contains(letter.id())) {
                                take(letter, requireNonNull(letter.version()));
                            }
                        });
            }
            lettersReadTo = end;
        }
    }

    private void take(DeadLetter letter, Version version) {
        unresolved.put(version, letter.id());
        if (Markers.unfit(letter.record().headers()).isPresent()) {
            // One that was met in the log may have been made up for since.
            if (!readTo.includes(version)) {
                recent.missed(subjectOfUnfit(letter.record()), version);
            }
            return;
        }
        try {
            // Snowflake's constraints have refused it.
            recent.missed(
                    Subjects.ofKey(
                            table,
                            validator
                                    .decoder()
                                    .writes(letter.record(), version)
                                    .get(0)
                                    .identity()),
                    version);
        } catch (UnfitException e) {
            // It is another producer's, since the relay writes nothing that cannot be read.
            unresolved.remove(version);
        }
    }

    /** Releases up to 0.2.0 stored no subject. */
    private String subjectOfUnfit(ConsumerRecord<byte[], byte[]> marker) {
        return Markers.subject(marker.headers())
                .or(() -> Markers.original(marker)
                        .filter(original -> original.value() != null)
                        .map(original -> Subjects.of(table, keyOf.apply(original), original)))
                .orElse(Subjects.ANY);
    }

    /** Also waits for open transactions, since the relay's last one may not show as committed yet. */
    private void readToEnd() {
        Positions dual = end(topics.dual(), 0);
        if (!migration.logEnd(table).isSealed()) {
            read(dual);
            if (log.positions().values().stream().allMatch(position -> position < Positions.MAIN)) {
                return;
            }
            // The seal has just come, and the next read starts behind it.
            readTo = Positions.of(IntStream.range(0, table.partitions())
                    .mapToLong(each -> log.positions().at(each) >= Positions.MAIN ? Positions.MAIN : readTo.at(each))
                    .toArray());
        }
        if (!Waiting.until(
                FOR_FORWARDER,
                () -> store.get(ProgressStore.FORWARDER)
                        .filter(forwarder -> forwarder.forwardedTo().reached(dual))
                        .isPresent())) {
            throw ThawException.unavailable(
                    table
                            + ": a record needs its key's row, and the forwarder has yet to pass on the last writes. Keep `thaw run` going.");
        }
        read(end(topics.main(), Positions.MAIN));
    }

    private Positions end(String topic, long base) {
        return new Positions(
                migration.broker().ends(topic, table.partitions(), IsolationLevel.READ_UNCOMMITTED).stream()
                        .map(offset -> base + offset)
                        .toList());
    }

    private void read(Positions end) {
        log.read(readTo, end, this::take);
        readTo = readTo.max(end);
    }

    private void take(LiveRecord live) {
        if (Markers.unfit(live.record().headers()).isPresent()) {
            recent.missed(subjectOfUnfit(live.record()), live.version());
            return;
        }
        List<Write> writes = validator.writesOrNone(live);
        if (!writes.isEmpty()) {
            Write last = writes.get(writes.size() - 1);
            recent.written(
                    Subjects.ofKey(table, last.identity()),
                    last,
                    Markers.retried(live.record().headers()).orElse(null));
        }
    }

    @Override
    public void close() {
        log.close();
    }
}
