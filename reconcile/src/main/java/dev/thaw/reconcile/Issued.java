package dev.thaw.reconcile;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Migration;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Table;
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
final class Issued implements AutoCloseable {
    /** Reading over a longer gap costs more than a seek. */
    private static final int MAX_GAP = 20_000;

    private final Migration migration;
    private final Table table;
    private final RecordValidator validator;
    private final LiveLog log;
    private final TopicReader backlog;

    private record Stamp(Identity identity, Version version) {
        /** A repaired row answers to the record that it repeats. */
        static Stamp of(Write write) {
            return new Stamp(write.identity(), write.version().original());
        }
    }

    Issued(Migration migration, TableControl control) {
        this.migration = migration;
        this.table = control.table();
        this.validator = migration.validator(control);
        this.log = migration.liveLog(table, Positions.start(table.partitions()));
        this.backlog = new TopicReader(migration.kafka());
    }

    /** Visits the writes of the live log between two places. */
    void readLive(Positions from, Positions to, Consumer<Write> visitor) {
        log.read(from, to, record -> validator.keptWrites(record).forEach(visitor));
    }

    /** Returns, for each stored row, the write in Kafka that it claims to be. */
    Function<Write, @Nullable Write> find(Checkpoint checkpoint, List<Write> stored) {
        Set<Stamp> wanted = stored.stream().map(Stamp::of).collect(Collectors.toSet());
        Map<Stamp, Write> found = new HashMap<>();
        Consumer<Write> keep = write -> {
            if (wanted.contains(Stamp.of(write))) {
                found.put(Stamp.of(write), write);
            }
        };
        // A tombstone of the sweep answers to the live record that gave its key another identity.
        Map<Version, List<Stamp>> swept =
                wanted.stream().filter(stamp -> stamp.version.isSwept()).collect(Collectors.groupingBy(Stamp::version));
        Consumer<Write> keepSwept = write -> swept.getOrDefault(write.version().swept(), List.of()).stream()
                .filter(stamp -> table.keyOf(stamp.identity).equals(table.keyOf(write.identity())))
                .forEach(stamp -> found.put(stamp, new Write(stamp.identity, null, stamp.version)));
        List<Version> live =
                wanted.stream().map(Stamp::version).filter(Version::isFromLog).toList();
        if (!live.isEmpty()) {
            readAround(live, checkpoint.positions(), migration.logEnd(table), keep.andThen(keepSwept));
        }
        if (live.size() < wanted.size()) {
            String topic = migration.topics(table).backlog();

            backlog.read(
                    topic,
                    checkpoint.backlogEnd(),
                    backlog.end(topic),
                    record -> validator.decoder().readChunk(record.value(), keep));
        }
        return write -> found.get(Stamp.of(write));
    }

    /** Reads runs of nearby positions, one run in each partition at a time. */
    private void readAround(List<Version> versions, Positions start, Positions end, Consumer<Write> visitor) {
        Map<Integer, NavigableSet<Long>> left = new HashMap<>();
        Positions dualEnd = migration.dualEnd(table);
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
