package dev.thaw.relay;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.relay.handover.Handover;
import dev.thaw.relay.order.KeyOrder;
import dev.thaw.relay.order.TimeMerge;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;

/**
 * One run of the relay. The records that it writes are committed together with the offsets that they came from.
 *
 * @param confirmed whether the operator has said yes to a question
 */
record RelayLoop(
        TopicView topic,
        Handover handover,
        TopicReader reader,
        BatchConverter converter,
        RelayOutput output,
        Predicate<String> confirmed,
        Clock clock) {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

    /** @param feedsSnowflake whether Snowflake's rows still count, so that an earlier reader which comes back would double them */
    void run(Lease lease, RelayProgress stored, BooleanSupplier feedsSnowflake) {
        RelayProgress progress = stored;
        while (lease.isActive()) {
            if (progress.waiting() == null) {
                progress = read(lease, progress, feedsSnowflake);
            } else {
                reader.assign(Map.of());
                progress = requireSameTopic(progress);
                progress = commit(progress, askingAboutOverlap(handover.attempt(progress)));
                Waiting.until(progress.waiting() == null ? Duration.ZERO : BETWEEN_LOOKS, () -> !lease.isActive());
                lease.worked();
            }
        }
    }

    /** Returns when the lease ends, or the earlier reader comes back. */
    private RelayProgress read(Lease lease, RelayProgress from, BooleanSupplier feedsSnowflake) {
        RelayProgress progress = from;
        TimeMerge merge = new TimeMerge(topic, reader, from.next());
        KeyOrder order = new KeyOrder(topic, from.next(), converter::subjectOf);
        Stopwatch sinceLook = new Stopwatch(clock);
        while (progress.waiting() == null && lease.isActive()) {
            if (sinceLook.hasRun(BETWEEN_LOOKS)) {
                progress = requireSameTopic(progress);
                merge.look();
                progress = commit(
                        progress,
                        askingAboutOverlap(feedsSnowflake.getAsBoolean() ? handover.watch(progress) : progress));
                sinceLook.restart();
            } else {
                progress = relay(progress, merge, order);
                lease.worked();
            }
        }
        return progress;
    }

    /** A topic that had no id gets one when its cluster is upgraded. */
    private RelayProgress requireSameTopic(RelayProgress progress) {
        String id = topic.id();
        if (!List.of(id, Uuid.ZERO_UUID.toString()).contains(progress.topicId())) {
            throw ThawException.refused(
                    "The topic " + topic.name()
                            + " was deleted and created again, so its offsets have restarted. Thaw does not skip records. See docs/failures.md for the way on.");
        }
        return commit(progress, progress.withTopicId(id));
    }

    /** Both warehouses have what the two readers wrote, so no comparison shows it. */
    private RelayProgress askingAboutOverlap(RelayProgress progress) {
        return progress.waiting() != null
                ? progress
                : progress.asking(Optional.ofNullable(progress.overlap())
                        .map(
                                overlap -> overlap
                                        + " Those rows may be doubled or out of date. Mend them in Snowflake, then run `thaw handover`.")
                        .filter(confirmed.negate())
                        .orElse(null));
    }

    private RelayProgress relay(RelayProgress progress, TimeMerge merge, KeyOrder order) {
        List<ConsumerRecord<byte[], byte[]>> records = converter.converter().inOrder(merge.poll());
        int taken = 0;
        if (!records.isEmpty()) {
            if (converter.table().hasKey()) {
                order.prepare(records, progress.next(), merge.next().size());
            }
            BatchConverter.Batch batch = converter.convert(records, order, output.route());
            output.send(batch);
            taken = batch.taken();
            merge.giveBack(records.subList(taken, records.size()));
        }
        return commit(progress, progress.readTo(merge.next(), taken, merge.lag(), converter.layout()));
    }

    private RelayProgress commit(RelayProgress before, RelayProgress next) {
        if (!next.equals(before)) {
            output.commit(next);
        }
        return next;
    }
}
