package dev.thaw.relay.handover;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.table.Row;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.RelayProgress;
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

    /** Transactions leave offsets that have no record. */
    private static final int LOOK_BACK = 100;

    private final TopicView topic;
    private final RowSamples samples;
    private final Function<List<Row>, List<Long>> counter;
    private final Duration betweenScans;
    private final Stopwatch sinceScan;
    private Map<Integer, Long> scannedFrom = Map.of();
    private Optional<String> found = Optional.empty();
    private boolean recognized = true;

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
            recognized = RelayProgress.behind(from, topic.ends()) == 0 || hasRowsOfLastRecords(from);
            scannedFrom = from;
            sinceScan.restart();
        }
        return found;
    }

    /**
     * Whether the last {@link #find} would have seen a row too many. It would not if the earlier reader transforms its records, which
     * shows in the rows of those that it did commit.
     */
    boolean wouldFind() {
        return recognized;
    }

    private boolean hasRowsOfLastRecords(Map<Integer, Long> before) {
        Map<Integer, Long> from = new HashMap<>(before);
        from.replaceAll((partition, offset) -> offset - LOOK_BACK);
        Map<Integer, List<Row>> last = new HashMap<>();
        topic.read(from, before, record -> {
            List<Row> rows = last.computeIfAbsent(record.partition(), partition -> new ArrayList<>());
            rowOf(record).ifPresent(rows::add);
            if (rows.size() > PER_PARTITION) {
                rows.remove(0);
            }
            return true;
        });
        List<Row> rows = last.values().stream().flatMap(List::stream).toList();
        return !rows.isEmpty() && !counter.apply(rows).contains(0L);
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
