package dev.thaw.protocol.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads committed records from offsets that the caller keeps. It refuses to step over a gap. */
public interface TopicReader extends AutoCloseable {
    Duration POLL = Duration.ofMillis(50);

    /** Longer than a dead writer's transaction can stay open. */
    Duration STALL = Duration.ofSeconds(45);

    void assign(Map<TopicPartition, Long> offsets);

    Set<TopicPartition> assignment();

    ConsumerRecords<byte[], byte[]> poll(Duration timeout);

    long position(TopicPartition partition);

    long beginning(TopicPartition partition);

    /** How far a topic with one partition can be read now. */
    long end(String topic);

    /** Reads no more of a partition until it is assigned again. */
    void stop(TopicPartition partition, long offset);

    /** How many partitions are stopped. */
    int stopped();

    /** The last record of each partition that has had any since the last call. */
    List<LastRecord> takeLastRecords();

    /** Reads these records again, and throws if one is gone. Those that retention has passed prove nothing either way. */
    void requireIntact(List<LastRecord> records);

    @Override
    void close();

    /** Visits a range of a topic that has one partition. */
    default void read(String topic, long from, long to, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        if (from >= to) {
            return;
        }
        TopicPartition partition = new TopicPartition(topic, 0);
        if (!assignment().equals(Set.of(partition)) || position(partition) != from) {
            assign(Map.of(partition, from));
        }
        drive(
                () -> {
                    for (ConsumerRecord<byte[], byte[]> record : poll(POLL)) {
                        if (record.offset() < to) {
                            visitor.accept(record);
                        }
                    }
                    return position(partition);
                },
                position -> position >= to);
    }

    default Duration longestStall() {
        return STALL;
    }

    /** Repeats a step until the position that it returns is far enough, and gives up if that position stops moving. */
    default <P> void drive(Supplier<P> step, Predicate<P> done) {
        P position = step.get();
        long movedAt = System.nanoTime();
        while (!done.test(position)) {
            P next = step.get();
            if (!next.equals(position)) {
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > longestStall().toNanos()) {
                throw new TimeoutException("No progress in " + assignment());
            }
            position = next;
        }
    }
}
