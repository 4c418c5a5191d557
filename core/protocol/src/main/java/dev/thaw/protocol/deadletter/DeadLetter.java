package dev.thaw.protocol.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.InsertAttempt;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Something that could not be stored exactly, or that waits for the operator, with its bytes and the reason.
 *
 * @param origin the topic, partition and offset of a record, or the key of a row
 * @param version the place of a record in the live log
 * @param record as it is in the dead-letter topic; a live record keeps its key, value and headers
 */
public record DeadLetter(
        Kind kind,
        String reason,
        String origin,
        @Nullable Version version,
        @Nullable Hold hold,
        ConsumerRecord<byte[], byte[]> record) {

    private static final String HEADER = "thaw.dead-letter";
    private static final int MAX_ROW_CHARACTERS = 1_000_000;

    public enum Kind {
        /** A live record that neither warehouse keeps. */
        RECORD,
        /** A row of Snowflake's that does not fit in ClickHouse. */
        ROW,
        /** Changes made in Snowflake after the cutover. One in format 1 has no {@link Hold}: it was shipped. */
        FOREIGN_WRITE,
        /** A batch that ClickHouse has once, and of which a materialized view may have too little or too much. */
        VIEW
    }

    @VersionedJson.Format(3)
    record Label(
            Kind kind,
            String reason,
            String origin,
            @Nullable Version version,
            @Nullable Hold hold) {
        ProducerRecord<byte[], byte[]> on(
                Topics topics, byte @Nullable [] key, byte @Nullable [] value, Header... own) {
            var record = new ProducerRecord<>(topics.deadLetter(), 0, key, value, List.of(own));
            record.headers().add(HEADER, VersionedJson.write(this));
            return record;
        }
    }

    public static ProducerRecord<byte[], byte[]> of(Topics topics, LiveRecord live, String reason) {
        ConsumerRecord<byte[], byte[]> record = live.record();
        ConsumerRecord<byte[], byte[]> first = Markers.original(record).orElse(record);
        String origin = first.topic() + "-" + first.partition() + "@" + first.offset();
        Label label = new Label(Kind.RECORD, reason, origin, live.version(), null);
        return label.on(topics, record.key(), record.value(), record.headers().toArray());
    }

    /** The value is the row as JSON, or nothing if it was deleted or is too large. Snowflake still has the row. */
    public static ProducerRecord<byte[], byte[]> of(Topics topics, Table table, Write write, String reason) {
        String text = RowJson.write(table, write.row()).toString();
        String key = table.label(write.identity(), write.row());
        byte[] value = write.row() == null || text.length() > MAX_ROW_CHARACTERS ? null : text.getBytes(UTF_8);
        return new Label(Kind.ROW, reason, "key " + Formats.excerpt(key, 200), null, null)
                .on(topics, table.hasKey() ? key.getBytes(UTF_8) : null, value);
    }

    /** @param rows see {@link HeldChanges} */
    public static ProducerRecord<byte[], byte[]> of(Topics topics, Hold hold, String origin, String rows) {
        return new Label(Kind.FOREIGN_WRITE, hold.reason(), origin, null, hold).on(topics, null, rows.getBytes(UTF_8));
    }

    public static ProducerRecord<byte[], byte[]> ofView(Topics topics, InsertAttempt insert, String reason) {
        return new Label(Kind.VIEW, reason, "the insert " + insert.token(), null, null).on(topics, null, null);
    }

    public static DeadLetter read(ConsumerRecord<byte[], byte[]> record) {
        Label label = VersionedJson.read(record.headers().lastHeader(HEADER).value(), Label.class);
        return new DeadLetter(label.kind, label.reason, label.origin, label.version, label.hold, record);
    }

    /** Its offset in the dead-letter topic, by which the operator names it. */
    public long id() {
        return record.offset();
    }

    public Optional<HeldChanges> held() {
        return Optional.ofNullable(hold)
                .map(found -> new HeldChanges(record.offset(), found, new String(record.value(), UTF_8)));
    }
}
