package dev.thaw.relay;

import dev.thaw.core.ThawException;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayProgress;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/** One run of the relay. The records that it writes are committed together with the offsets that they came from. */
record RelayLoop(
        SourceTopic topic,
        Handover handover,
        TopicReader reader,
        LiveLogWriter log,
        FencedWriter writer,
        ProgressStore store,
        Clock clock) {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

    /** @param feedsSnowflake whether Snowflake's rows still count, so that an earlier reader which comes back would double them */
    void run(Lease lease, RelayProgress stored, BooleanSupplier feedsSnowflake) {
        RelayProgress progress = stored;
        Stopwatch sinceLook = new Stopwatch(clock);
        Map<Integer, Long> ends = Map.of();
        while (lease.isActive()) {
            if (progress.waiting() != null) {
                requireSameTopic(progress);
                progress = commit(progress, handover.attempt(progress));
                reader.assign(Map.of());
                Waiting.until(progress.waiting() == null ? Duration.ZERO : BETWEEN_LOOKS, () -> !lease.isActive());
            } else if (sinceLook.hasRun(BETWEEN_LOOKS) || reader.assignment().isEmpty()) {
                requireSameTopic(progress);
                ends = topic.ends();
                assign(progress, ends);
                if (feedsSnowflake.getAsBoolean() && handover.isUndone(progress)) {
                    progress = commit(
                            progress,
                            progress.waitingFor("Its earlier reader is at work again. Stop it.", progress.lag()));
                }
                sinceLook.restart();
            } else {
                progress = relay(progress, ends);
            }
            lease.worked();
        }
    }

    private void requireSameTopic(RelayProgress progress) {
        if (!topic.id().equals(progress.topicId())) {
            throw ThawException.refused(
                    "The topic " + topic.name()
                            + " was deleted and created again, so its offsets have restarted. Thaw does not skip records. See docs/failures.md for the way on.");
        }
    }

    /** A partition that was added after the handover is read from its start. */
    private void assign(RelayProgress progress, Map<Integer, Long> ends) {
        if (reader.assignment().size() < ends.size()) {
            Map<Integer, Long> from = new HashMap<>(progress.next());
            ends.keySet().forEach(partition -> from.putIfAbsent(partition, 0L));
            reader.assign(topic.at(from));
        }
    }

    private RelayProgress relay(RelayProgress progress, Map<Integer, Long> ends) {
        ConsumerRecords<byte[], byte[]> records = reader.poll(TopicReader.POLL);
        if (!records.isEmpty()) {
            log.write(records);
        }
        Map<Integer, Long> next = positions(reader);
        return commit(
                progress,
                progress.readTo(
                        next,
                        records.count(),
                        RelayProgress.behind(next, ends),
                        log.converter().layout()));
    }

    static Map<Integer, Long> positions(TopicReader reader) {
        Map<Integer, Long> positions = new TreeMap<>();
        reader.assignment().forEach(partition -> positions.put(partition.partition(), reader.position(partition)));
        return positions;
    }

    private RelayProgress commit(RelayProgress before, RelayProgress next) {
        if (!next.equals(before)) {
            writer.commit(store.record(ProgressStore.RELAY, next));
        }
        return next;
    }
}
