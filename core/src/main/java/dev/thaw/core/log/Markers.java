package dev.thaw.core.log;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** The records and headers that the forwarder adds to a live log. */
public final class Markers {
    private static final String CUTOVER = "thaw.cutover.v1";
    private static final String FORWARDED = "thaw.forwarded";

    private Markers() {}

    /** @param revision that of the cutover in the control log */
    public static ProducerRecord<byte[], byte[]> cutover(String topic, int partition, long revision) {
        ProducerRecord<byte[], byte[]> marker = new ProducerRecord<>(topic, partition, null, null);
        marker.headers()
                .add(CUTOVER, ByteBuffer.allocate(Long.BYTES).putLong(revision).array());
        return marker;
    }

    /** The revision of the cutover that a record marks, if it is a marker. */
    public static OptionalLong revision(Headers headers) {
        Header header = headers.lastHeader(CUTOVER);
        return header == null || header.value() == null || header.value().length != Long.BYTES
                ? OptionalLong.empty()
                : OptionalLong.of(ByteBuffer.wrap(header.value()).getLong());
    }

    public static ProducerRecord<byte[], byte[]> forward(ConsumerRecord<byte[], byte[]> record, String topic) {
        ProducerRecord<byte[], byte[]> copy = new ProducerRecord<>(
                topic,
                record.partition(),
                record.timestamp(),
                record.key(),
                record.value(),
                List.of(record.headers().toArray()));
        copy.headers().add(FORWARDED, new byte[0]);
        return copy;
    }

    public static boolean isForwarded(Headers headers) {
        return headers.lastHeader(FORWARDED) != null;
    }
}
