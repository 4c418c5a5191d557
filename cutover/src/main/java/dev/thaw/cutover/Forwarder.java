package dev.thaw.cutover;

import dev.thaw.core.Waiting;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.Markers;
import dev.thaw.core.log.Positions;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.Anchors;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ForwarderProgress;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Seals {@code dual} at the first cutover, and from then on moves whatever reaches it to {@code main}, exactly once. So
 * a producer that never flips still works.
 */
public final class Forwarder implements Role {
    @Override
    public void run(Assignment assignment) {
        try (FencedWriter writer = assignment.fence();
                TopicReader dual = new TopicReader(assignment.migration().kafka())) {
            ForwarderProgress progress =
                    assignment.board().getSettled(Board.FORWARDER).orElse(null);
            if (progress == null) {
                if (!assignment.await(() -> {
                    assignment.worked();
                    return needsMarkers(assignment.control(), -1);
                })) {
                    return;
                }
                progress = mark(assignment, writer, null);
            }
            Map<TopicPartition, Long> offsets = new HashMap<>();
            for (int partition = 0; partition < assignment.table().partitions(); partition++) {
                offsets.put(
                        new TopicPartition(assignment.topics().dual(), partition),
                        progress.forwardedTo().at(partition));
            }
            Anchors anchors = new Anchors(assignment.migration(), assignment.table(), RoleName.FORWARDER);
            dual.assign(offsets);
            while (assignment.isActive()) {
                if (needsMarkers(assignment.control(), progress.marked())) {
                    progress = mark(assignment, writer, progress);
                }
                progress = forward(assignment, writer, dual, anchors, progress);
                assignment.worked();
            }
        }
    }

    private static boolean needsMarkers(TableControl control, long marked) {
        return control.lastCutover() > marked;
    }

    /** The first markers are the seal. They and the positions after them are one transaction. */
    private static ForwarderProgress mark(
            Assignment assignment, FencedWriter writer, @Nullable ForwarderProgress before) {
        long revision = assignment.control().lastCutover();
        List<Future<RecordMetadata>> markers = IntStream.range(
                        0, assignment.table().partitions())
                .mapToObj(partition ->
                        writer.send(Markers.cutover(assignment.topics().dual(), partition, revision)))
                .toList();
        ForwarderProgress after = before == null
                ? new ForwarderProgress(
                        revision,
                        Instant.now(),
                        new Positions(markers.stream()
                                .map(marker -> Waiting.result(marker).offset() + 1)
                                .toList()),
                        0,
                        null)
                : new ForwarderProgress(
                        revision, before.sealedAt(), before.forwardedTo(), before.records(), before.lastRecordAt());
        writer.commit(assignment.board().record(Board.FORWARDER, after));
        return after;
    }

    private static ForwarderProgress forward(
            Assignment assignment, FencedWriter writer, TopicReader dual, Anchors anchors, ForwarderProgress before) {
        long records = 0;
        for (ConsumerRecord<byte[], byte[]> record : dual.poll(TopicReader.POLL)) {
            writer.add(Markers.forward(record, assignment.topics().main()));
            records += Markers.revision(record.headers()).isEmpty() ? 1 : 0;
        }
        Positions reached = Positions.of(IntStream.range(0, assignment.table().partitions())
                .mapToLong(partition ->
                        dual.position(new TopicPartition(assignment.topics().dual(), partition)))
                .toArray());
        if (reached.equals(before.forwardedTo())) {
            return before;
        }
        ForwarderProgress after = new ForwarderProgress(
                before.marked(),
                before.sealedAt(),
                reached,
                before.records() + records,
                records > 0 ? Instant.now() : before.lastRecordAt());
        writer.add(anchors.advance(dual.takeAnchors()));
        writer.commit(assignment.board().record(Board.FORWARDER, after));
        return after;
    }
}
