package dev.thaw.protocol.kafka;

import static java.util.Map.entry;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Lends consumers that belong to no group, so that a reader costs a connection only while it reads. */
final class ConsumerPool implements AutoCloseable {
    private static final int MAX_IDLE = 3;

    private final KafkaClients kafka;
    private final int fetchWaitMillis;
    private final Deque<KafkaConsumer<byte[], byte[]>> idle = new ArrayDeque<>();
    private boolean closed;

    ConsumerPool(KafkaClients kafka, int fetchWaitMillis) {
        this.kafka = kafka;
        this.fetchWaitMillis = fetchWaitMillis;
    }

    /** One that had the same partitions knows their leaders already. */
    synchronized KafkaConsumer<byte[], byte[]> take(Set<TopicPartition> partitions) {
        KafkaConsumer<byte[], byte[]> consumer = idle.stream()
                .filter(one -> one.assignment().equals(partitions))
                .findFirst()
                .orElse(idle.peekLast());
        if (consumer != null) {
            idle.remove(consumer);
            try {
                forgetFetched(consumer);
                return consumer;
            } catch (KafkaException e) {
                discard(consumer);
            }
        }
        return kafka.consumer(
                Map.ofEntries(
                        entry("fetch.max.wait.ms", fetchWaitMillis),
                        entry("max.poll.records", 10_000),
                        entry("max.partition.fetch.bytes", 2 << 20),
                        entry("receive.buffer.bytes", -1),
                        // It is also the least time between two requests for a topic's leaders.
                        entry("retry.backoff.ms", 2)),
                Map.of("auto.offset.reset", "none"));
    }

    /** Its last fetch may have brought records that Kafka no longer has. */
    private static void forgetFetched(KafkaConsumer<byte[], byte[]> consumer) {
        if (!consumer.assignment().isEmpty()) {
            consumer.pause(consumer.assignment());
            consumer.poll(Duration.ZERO);
            consumer.unsubscribe();
        }
    }

    synchronized void giveBack(KafkaConsumer<byte[], byte[]> consumer) {
        idle.addFirst(consumer);
        while (idle.size() > (closed ? 0 : MAX_IDLE)) {
            discard(idle.removeLast());
        }
    }

    static void discard(KafkaConsumer<byte[], byte[]> consumer) {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    @Override
    public synchronized void close() {
        closed = true;
        idle.forEach(ConsumerPool::discard);
        idle.clear();
    }
}
