package dev.thaw.protocol.log;

import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a table's live log: in each partition, {@code dual} up to its seal and then {@code main}. */
public final class LiveLog implements AutoCloseable {
    private final TopicReader reader;
    private final String dual;
    private final String main;
    private final long[] positions;
    private @Nullable Positions limit;

    public LiveLog(Broker kafka, Topics topics, Positions from) {
        this.reader = kafka.reader();
        this.dual = topics.dual();
        this.main = topics.main();
        this.positions = new long[from.values().size()];
        seek(from);
    }

    /** Also lifts any stop at a marker. */
    public void seek(Positions to) {
        Arrays.setAll(positions, to::at);
        assign();
    }

    public Positions positions() {
        return Positions.of(positions);
    }

    /** The earliest place from which the log can be read, while only Thaw trims it. */
    public Positions beginning() {
        return beginning((inDual, inMain) -> inMain > 0);
    }

    /** The same once records expire, when {@code dual} may have lost its seal. */
    public Positions beginningAfterRetention() {
        return beginning((inDual, inMain) -> inDual > 0 || inMain > 0);
    }

    private Positions beginning(BiPredicate<Long, Long> isInMain) {
        return Positions.of(IntStream.range(0, positions.length)
                .mapToLong(partition -> {
                    long inDual = reader.beginning(new TopicPartition(dual, partition));
                    long inMain = reader.beginning(new TopicPartition(main, partition));
                    return isInMain.test(inDual, inMain) ? Positions.MAIN + inMain : inDual;
                })
                .toArray());
    }

    /** Keeps polls from passing a place. Null lifts the limit. */
    public void limitTo(@Nullable Positions place) {
        if (!Objects.equals(place, limit) && reader.stopped() > 0) {
            assign();
        }
        limit = place;
    }

    public List<LastRecord> takeLastRecords() {
        return reader.takeLastRecords();
    }

    public List<LiveRecord> poll(Duration timeout) {
        return poll(timeout, revision -> false);
    }

    /** @param stopAt given a cutover's revision, says whether to stay in front of its marker until the next seek */
    public List<LiveRecord> poll(Duration timeout, LongPredicate stopAt) {
        ConsumerRecords<byte[], byte[]> polled = reader.poll(timeout);
        List<LiveRecord> records = new ArrayList<>(polled.count());
        boolean sealed = false;
        for (int partition = 0; partition < positions.length; partition++) {
            sealed |= take(polled, partition, stopAt, records);
        }
        if (sealed) {
            assign();
        }
        return records;
    }

    /** Returns whether the partition met its seal. */
    private boolean take(
            ConsumerRecords<byte[], byte[]> polled, int partition, LongPredicate stopAt, List<LiveRecord> into) {
        TopicPartition source = source(partition);
        long base = positions[partition] & Positions.MAIN;
        for (ConsumerRecord<byte[], byte[]> record : polled.records(source)) {
            OptionalLong marker = Markers.revision(record.headers());
            boolean pastLimit = limit != null && base + record.offset() >= limit.at(partition);
            if (pastLimit || (marker.isPresent() && stopAt.test(marker.getAsLong()))) {
                reader.stop(source, record.offset());
                break;
            } else if (marker.isEmpty()) {
                into.add(new LiveRecord(base + record.offset(), record));
            } else if (base == 0) {
                positions[partition] = Positions.MAIN;
                return true;
            }
        }
        positions[partition] = base + reader.position(source);
        return false;
    }

    /** Whether every partition stands in front of a marker. */
    public boolean isStopped() {
        return reader.stopped() == positions.length;
    }

    /** Visits the records from one place up to another, in order within each partition. */
    public void read(Positions from, Positions to, Consumer<LiveRecord> visitor) {
        if (from.reached(to)) {
            return;
        }
        if (!from.equals(positions()) || reader.stopped() > 0) {
            seek(from);
        }
        reader.drive(
                () -> {
                    for (int partition = 0; partition < positions.length; partition++) {
                        if (positions[partition] >= to.at(partition)) {
                            reader.stop(source(partition), positions[partition] & ~Positions.MAIN);
                        }
                    }
                    for (LiveRecord record : poll(TopicReader.POLL)) {
                        if (record.position() < to.at(record.partition())) {
                            visitor.accept(record);
                        }
                    }
                    return positions();
                },
                reached -> reached.reached(to));
    }

    private TopicPartition source(int partition) {
        return new TopicPartition(positions[partition] >= Positions.MAIN ? main : dual, partition);
    }

    private void assign() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (int partition = 0; partition < positions.length; partition++) {
            offsets.put(source(partition), positions[partition] & ~Positions.MAIN);
        }
        reader.assign(offsets);
    }

    @Override
    public void close() {
        reader.close();
    }
}
