package dev.thaw.protocol.kafka;

import static java.util.Objects.requireNonNullElse;

import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The last record that a reader took from a partition. Offsets alone cannot show that a broker lost the end of its log,
 * since new records get the same ones.
 *
 * @param leaderEpoch of the broker that wrote it. A log loses records only when this changes
 */
public record LastRecord(String topic, int partition, long offset, int leaderEpoch, long timestamp, long checksum) {

    static LastRecord of(ConsumerRecord<byte[], byte[]> record) {
        CRC32 checksum = new CRC32();
        checksum.update(requireNonNullElse(record.value(), new byte[0]));
        int epoch = record.leaderEpoch().orElse(-1);
        return new LastRecord(
                record.topic(), record.partition(), record.offset(), epoch, record.timestamp(), checksum.getValue());
    }

    public TopicPartition topicPartition() {
        return new TopicPartition(topic, partition);
    }
}
