package dev.thaw.reconcile;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.ruling.RecordValidator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the Kafka records behind rows that are later than a checkpoint. A row with none is not Thaw's. */
final class LogLookup implements AutoCloseable {
    /** Reading over a longer gap costs more than a seek. */
    private static final int MAX_GAP = 20_000;

    private final LiveLogEnd logEnd;
    private final Table table;
    private final RecordValidator validator;
    private final LiveLog log;
    private final TopicReader backlog;

    private record RowVersion(Identity identity, Version version) {
        /** A repaired row answers to the record that it repeats. */
        static RowVersion of(Write write) {
            return new RowVersion(write.identity(), write.version().original());
        }
    }

    LogLookup(RecordValidator validator, LiveLog log, TopicReader backlog, LiveLogEnd logEnd) {
        this.table = validator.decoder().table();
        this.validator = validator;
        this.log = log;
        this.backlog = backlog;
        this.logEnd = logEnd;
    }

    /** Visits the writes of the live log between two places. */
    void readLive(Positions from, Positions to, Consumer<Write> visitor) {
        log.read(from, to, record -> validator.keptWrites(record).forEach(visitor));
    }

    /** Returns, for each stored row, the write in Kafka that it claims to be. */
    Function<Write, @Nullable Write> find(Checkpoint checkpoint, List<Write> stored) {
        Set<RowVersion> wanted = stored.stream().map(RowVersion::of).collect(Collectors.toSet());
        Map<RowVersion, Write> found = new HashMap<>();
        // A rebuild gives a tombstone other sorting values, so it may answer to any delete of its key at that version.
        Function<Write, RowVersion> ofKey = write -> new RowVersion(
                table.keyPartOf(write.identity()), write.version().original());
        Set<RowVersion> deletes =
                stored.stream().filter(write -> write.row() == null).map(ofKey).collect(Collectors.toSet());
        Map<RowVersion, Write> foundDeletes = new HashMap<>();
        Consumer<Write> keep = write -> {
            if (write.row() == null && deletes.contains(ofKey.apply(write))) {
                foundDeletes.put(ofKey.apply(write), write);
            }
            if (wanted.contains(RowVersion.of(write))) {
                found.put(RowVersion.of(write), write);
            }
        };
        // A tombstone of the sweep answers to the live record that gave its key another identity.
        Map<Version, List<RowVersion>> swept = wanted.stream()
                .filter(row -> row.version.isSwept())
                .collect(Collectors.groupingBy(RowVersion::version));
        Consumer<Write> keepSwept = write -> swept.getOrDefault(write.version().swept(), List.of()).stream()
                .filter(row -> table.keyOf(row.identity).equals(table.keyOf(write.identity())))
                .forEach(row -> found.put(row, new Write(row.identity, null, row.version)));
        List<Version> live = wanted.stream()
                .map(RowVersion::version)
                .filter(Version::isFromLog)
                .toList();
        if (!live.isEmpty()) {
            readAround(live, checkpoint.positions(), logEnd.now(), keep.andThen(keepSwept));
        }
        if (live.size() < wanted.size()) {
            String topic = logEnd.topics().backlog();

            backlog.read(
                    topic,
                    checkpoint.backlogEnd(),
                    backlog.end(topic),
                    record -> validator.decoder().readChunk(record.value(), keep));
        }
        return write -> found.getOrDefault(
                RowVersion.of(write), write.row() == null ? foundDeletes.get(ofKey.apply(write)) : null);
    }

    /** Reads runs of nearby positions, one run in each partition at a time. */
    private void readAround(List<Version> versions, Positions start, Positions end, Consumer<Write> visitor) {
        Map<Integer, NavigableSet<Long>> left = new HashMap<>();
        Positions dualEnd = logEnd.ofDual();
        for (Version version : versions) {
            int partition = version.partition();
            long position = version.position();
            if (partition < table.partitions()
                    && position >= start.at(partition)
                    && position < (position < Positions.MAIN ? dualEnd : end).at(partition)) {
                left.computeIfAbsent(partition, key -> new TreeSet<>()).add(position);
            }
        }
        while (!left.isEmpty()) {
            Positions from = end;
            Positions to = end;
            for (Map.Entry<Integer, NavigableSet<Long>> entry : left.entrySet()) {
                NavigableSet<Long> positions = entry.getValue();
                long last = positions.first();
                from = from.with(entry.getKey(), last);
                while (!positions.isEmpty() && positions.first() - last <= MAX_GAP) {
                    last = requireNonNull(positions.pollFirst());
                }
                to = to.with(entry.getKey(), last + 1);
            }
            left.values().removeIf(Set::isEmpty);
            // A record that Snowflake refused may have reached ClickHouse first, and is Thaw's all the same.
            log.read(from, to, record -> validator.writesOrNone(record).forEach(visitor));
        }
    }

    @Override
    public void close() {
        log.close();
        backlog.close();
    }
}
