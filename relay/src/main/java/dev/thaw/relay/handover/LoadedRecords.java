package dev.thaw.relay.handover;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.table.Row;
import dev.thaw.protocol.kafka.TopicView;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Looks in Snowflake for the rows of the records that the relay would write first, such as those that a consumer did not commit. */
public final class LoadedRecords {
    private static final int PER_PARTITION = 3;

    private final TopicView topic;
    private final RowSamples samples;
    private final Function<List<Row>, List<Long>> counter;
    private final Duration betweenScans;
    private final Stopwatch sinceScan;
    private Map<Integer, Long> scannedFrom = Map.of();
    private Optional<String> found = Optional.empty();

    /** @param counter scans the table, and says how many rows like each of these it has */
    public LoadedRecords(
            TopicView topic,
            RowSamples samples,
            Function<List<Row>, List<Long>> counter,
            Duration betweenScans,
            Clock clock) {
        this.topic = topic;
        this.samples = samples;
        this.counter = counter;
        this.betweenScans = betweenScans;
        this.sinceScan = new Stopwatch(clock);
    }

    private record Sample(int partition, long offset, Row row) {}

    /**
     * The place of a record that has a row too many.
     *
     * @param relayed up to where the relay has written one row itself
     */
    Optional<String> find(Map<Integer, Long> from, Map<Integer, Long> relayed) {
        // In any other table, a record that comes again replaces its own row.
        if (samples.table().appendOnly() && (!from.equals(scannedFrom) || sinceScan.hasRun(betweenScans))) {
            found = scan(from, relayed);
            scannedFrom = from;
            sinceScan.restart();
        }
        return found;
    }

    private Optional<String> scan(Map<Integer, Long> from, Map<Integer, Long> relayed) {
        List<Sample> first = new ArrayList<>();
        Map<Integer, Integer> seen = new HashMap<>();
        topic.read(from, topic.ends(), record -> {
            rowOf(record).ifPresent(row -> first.add(new Sample(record.partition(), record.offset(), row)));
            return seen.merge(record.partition(), 1, Integer::sum) < PER_PARTITION;
        });
        first.sort(Comparator.comparingInt(Sample::partition));
        List<Long> counts = counter.apply(first.stream().map(Sample::row).toList());
        return IntStream.range(0, first.size())
                .filter(i -> counts.get(i)
                        > (first.get(i).offset < relayed.getOrDefault(first.get(i).partition, 0L) ? 1 : 0))
                .mapToObj(i -> topic.name() + "-" + first.get(i).partition + "@" + first.get(i).offset)
                .findFirst();
    }

    private Optional<Row> rowOf(ConsumerRecord<byte[], byte[]> record) {
        try {
            return samples.of(record).map(samples::withoutMetadata);
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }
}
