package dev.thaw.core.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.Stored;
import dev.thaw.core.Words;
import dev.thaw.core.held.HeldChanges;
import dev.thaw.core.held.Hold;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.table.Table;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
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

    @Stored.Format(2)
    record Label(
            Kind kind,
            String reason,
            String origin,
            @Nullable Version version,
            @Nullable Hold hold) {}

    public static ProducerRecord<byte[], byte[]> of(Topics topics, LiveRecord live, String reason) {
        ConsumerRecord<byte[], byte[]> record = live.record();
        return labelled(
                new ProducerRecord<>(
                        topics.deadLetter(),
                        0,
                        record.key(),
                        record.value(),
                        List.of(record.headers().toArray())),
                new Label(
                        Kind.RECORD,
                        reason,
                        record.topic() + "-" + record.partition() + "@" + record.offset(),
                        live.version(),
                        null));
    }

    /** The value is the row as JSON, or nothing if it was deleted or is too large. Snowflake still has the row. */
    public static ProducerRecord<byte[], byte[]> of(Topics topics, Table table, Write write, String reason) {
        String text = RowJson.write(table, write.row()).toString();
        String key = table.keyOf(write.identity());
        return labelled(
                new ProducerRecord<>(
                        topics.deadLetter(),
                        0,
                        key.getBytes(UTF_8),
                        write.row() == null || text.length() > MAX_ROW_CHARACTERS ? null : text.getBytes(UTF_8)),
                new Label(Kind.ROW, reason, "key " + Words.excerpt(key, 200), null, null));
    }

    /** @param rows see {@link HeldChanges} */
    public static ProducerRecord<byte[], byte[]> of(Topics topics, Hold hold, String origin, String rows) {
        return labelled(
                new ProducerRecord<>(topics.deadLetter(), 0, null, rows.getBytes(UTF_8)),
                new Label(Kind.FOREIGN_WRITE, hold.reason(), origin, null, hold));
    }

    public static ProducerRecord<byte[], byte[]> ofView(Topics topics, String origin, String reason) {
        return labelled(
                new ProducerRecord<>(topics.deadLetter(), 0, null, null),
                new Label(Kind.VIEW, reason, origin, null, null));
    }

    public static DeadLetter read(ConsumerRecord<byte[], byte[]> record) {
        Label label = Stored.read(record.headers().lastHeader(HEADER).value(), Label.class);
        return new DeadLetter(label.kind, label.reason, label.origin, label.version, label.hold, record);
    }

    public Optional<HeldChanges> held() {
        return Optional.ofNullable(hold)
                .map(found -> new HeldChanges(record.offset(), found, new String(record.value(), UTF_8)));
    }

    private static ProducerRecord<byte[], byte[]> labelled(ProducerRecord<byte[], byte[]> record, Label label) {
        record.headers().add(HEADER, Stored.write(label));
        return record;
    }
}
