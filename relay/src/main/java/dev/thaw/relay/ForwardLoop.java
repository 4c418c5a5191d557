package dev.thaw.relay;

import static java.util.stream.Collectors.toMap;

import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.ForwarderProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TruncationGuard;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** One run of the forwarder. Markers and forwarded records are committed together with the progress that they make. */
record ForwardLoop(
        Topics topics,
        int partitions,
        TopicReader dual,
        FencedWriter writer,
        ProgressStore store,
        TruncationGuard guard,
        Clock clock) {
    /** @param lastCutover the revision of the table's latest cutover, or -1 */
    void run(Lease lease, LongSupplier lastCutover) {
        ForwarderProgress progress = store.getSettled(ProgressStore.FORWARDER).orElse(null);
        if (progress == null) {
            if (!lease.await(() -> {
                lease.worked();
                return lastCutover.getAsLong() >= 0;
            })) {
                return;
            }
            long revision = lastCutover.getAsLong();
            progress = commit(new ForwarderProgress(revision, clock.instant(), mark(revision), 0, null));
        }
        Positions from = progress.forwardedTo();
        dual.assign(IntStream.range(0, partitions).boxed().collect(toMap(this::partition, from::at)));
        while (lease.isActive()) {
            long revision = lastCutover.getAsLong();
            if (revision > progress.marked()) {
                mark(revision);
                progress = commit(progress.marking(revision));
            }
            progress = forward(progress);
            lease.worked();
        }
    }

    /** Sends a cutover's markers, and returns the positions after them. The first markers are the seal. */
    private Positions mark(long revision) {
        List<Future<RecordMetadata>> markers = IntStream.range(0, partitions)
                .mapToObj(partition -> writer.send(Markers.cutover(topics.dual(), partition, revision)))
                .toList();
        return new Positions(markers.stream()
                .map(marker -> Waiting.result(marker).offset() + 1)
                .toList());
    }

    private ForwarderProgress forward(ForwarderProgress before) {
        long records = 0;
        String main = topics.main();
        for (ConsumerRecord<byte[], byte[]> record : dual.poll(TopicReader.POLL)) {
            writer.add(Markers.forward(record, main));
            records += Markers.revision(record.headers()).isEmpty() ? 1 : 0;
        }
        Positions reached = Positions.of(IntStream.range(0, partitions)
                .mapToLong(each -> dual.position(partition(each)))
                .toArray());
        if (reached.equals(before.forwardedTo())) {
            return before;
        }
        writer.add(guard.advance(dual.takeLastRecords()));
        return commit(before.forwarding(reached, records, clock.instant()));
    }

    private ForwarderProgress commit(ForwarderProgress progress) {
        writer.commit(store.record(ProgressStore.FORWARDER, progress));
        return progress;
    }

    private TopicPartition partition(int partition) {
        return new TopicPartition(topics.dual(), partition);
    }
}
