package dev.thaw.protocol.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.version.Version;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** The records and headers that Thaw adds to a live log. */
public final class Markers {
    private static final String CUTOVER = "thaw.cutover.v1";
    private static final String FORWARDED = "thaw.forwarded";
    private static final String RETRIED = "thaw.retried";

    private static final String UNFIT = "thaw.unfit";
    private static final String ORIGIN = "thaw.origin";
    private static final String SUBJECT = "thaw.subject";
    private static final String OVERTAKEN = "thaw.overtaken";

    private Markers() {}

    /** Says which record of the user's topic this one was made from. */
    public static ProducerRecord<byte[], byte[]> relayed(
            ProducerRecord<byte[], byte[]> record, ConsumerRecord<byte[], byte[]> from) {
        record.headers()
                .add(
                        ORIGIN,
                        (from.topic() + " " + from.partition() + " " + from.offset() + " " + from.timestamp())
                                .getBytes(UTF_8));
        return record;
    }

    /**
     * A record of the user's topic that the relay could not convert, for the sink to dead-letter. It goes through the live log, since
     * its place there says which writes came after it.
     *
     * @param value that of the record, unless that must not be copied
     */
    public static ProducerRecord<byte[], byte[]> unfit(
            ConsumerRecord<byte[], byte[]> record,
            byte @Nullable [] value,
            String reason,
            String topic,
            int partition) {
        ProducerRecord<byte[], byte[]> copy = value == null
                ? new ProducerRecord<>(topic, partition, null, null)
                : new ProducerRecord<>(topic, partition, record.key(), value, usersHeaders(record));
        copy.headers().add(UNFIT, reason.getBytes(UTF_8));
        return relayed(copy, record);
    }

    /** Says which rows an unfit record would have written, in the relay's own terms. */
    public static void setSubject(Headers headers, String subject) {
        headers.add(SUBJECT, subject.getBytes(UTF_8));
    }

    public static Optional<String> subject(Headers headers) {
        return text(headers, SUBJECT);
    }

    /** Says that a write which precedes an unfit record in the live log may be the later of the two. */
    public static void setOvertaken(Headers headers) {
        headers.add(OVERTAKEN, new byte[0]);
    }

    public static boolean isOvertaken(Headers headers) {
        return headers.lastHeader(OVERTAKEN) != null;
    }

    private static List<Header> usersHeaders(ConsumerRecord<byte[], byte[]> record) {
        return Stream.of(record.headers().toArray())
                .filter(header -> !header.key().startsWith("thaw."))
                .toList();
    }

    /** Why the relay could not convert the record, if it is such a one. */
    public static Optional<String> unfit(Headers headers) {
        return text(headers, UNFIT);
    }

    /** The record at its place in the user's topic, if the relay took it from there. Only an unfit one still has its own bytes. */
    public static Optional<ConsumerRecord<byte[], byte[]>> original(ConsumerRecord<byte[], byte[]> copy) {
        return text(copy.headers(), ORIGIN)
                .filter(origin -> origin.matches("\\S+ \\d{1,9} \\d{1,18} -?\\d{1,18}"))
                .map(origin -> origin.split(" ", -1))
                .map(place -> new ConsumerRecord<>(
                        place[0],
                        Integer.parseInt(place[1]),
                        Long.parseLong(place[2]),
                        Long.parseLong(place[3]),
                        TimestampType.CREATE_TIME,
                        -1,
                        -1,
                        copy.key(),
                        copy.value(),
                        new RecordHeaders(usersHeaders(copy)),
                        Optional.empty()));
    }

    private static Optional<String> text(Headers headers, String name) {
        return Optional.ofNullable(headers.lastHeader(name)).map(Header::value).map(bytes -> new String(bytes, UTF_8));
    }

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
        List<Header> headers = List.of(record.headers().toArray());
        var copy = new ProducerRecord<>(
                topic, record.partition(), record.timestamp(), record.key(), record.value(), headers);
        copy.headers().add(FORWARDED, new byte[0]);
        return copy;
    }

    /** A dead letter's record, to be sent again. It names its first place in the log, which is its place among the key's writes. */
    public static ProducerRecord<byte[], byte[]> retry(
            ConsumerRecord<byte[], byte[]> record, Version first, String topic, int partition, String key) {
        ProducerRecord<byte[], byte[]> again =
                new ProducerRecord<>(topic, partition, key.getBytes(UTF_8), record.value(), usersHeaders(record));
        again.headers().add(RETRIED, VersionedJson.write(first));
        return again;
    }

    /** The version of the record that this one repeats, if it is a retry. */
    public static Optional<Version> retried(Headers headers) {
        return Optional.ofNullable(headers.lastHeader(RETRIED))
                .map(header -> VersionedJson.read(header.value(), Version.class));
    }

    public static boolean isForwarded(Headers headers) {
        return headers.lastHeader(FORWARDED) != null;
    }
}
