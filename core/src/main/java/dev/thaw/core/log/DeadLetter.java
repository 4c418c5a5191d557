package dev.thaw.core.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.Stored;
import dev.thaw.core.Words;
import dev.thaw.core.kafka.Topics;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.Values;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Something that could not be stored exactly, with its bytes and the reason.
 *
 * @param origin the topic, partition and offset of a record, or the key of a row
 * @param version the place of a record in the live log
 * @param record as it is in the dead-letter topic; a live record keeps its key, value and headers
 */
public record DeadLetter(
        Kind kind, String reason, String origin, @Nullable Version version, ConsumerRecord<byte[], byte[]> record) {
    private static final String HEADER = "thaw.dead-letter";
    private static final int MAX_ROW_CHARACTERS = 1_000_000;

    public enum Kind {
        /** A live record that neither warehouse got. */
        RECORD,
        /** A row of Snowflake's that does not fit in ClickHouse. */
        ROW,
        /** A write made straight in Snowflake after the cutover. ClickHouse gets it, unless a producer wrote later. */
        FOREIGN_WRITE
    }

    record Label(
            Kind kind,
            String reason,
            String origin,
            @Nullable Version version) {}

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
                        live.version()));
    }

    /** The value is the row as JSON, or nothing if it was deleted or is too large. Snowflake still has the row. */
    public static ProducerRecord<byte[], byte[]> of(Topics topics, Table table, Write write, Kind kind, String reason) {
        ObjectNode json = Stored.JSON.createObjectNode();
        Row row = write.row();
        for (int i = 0; row != null && i < table.columns().size(); i++) {
            Object value = row.get(i);
            json.put(table.columns().get(i).sourceName(), value == null ? null : Values.text(value));
        }
        String text = json.toString();
        String key = table.keyOf(write.identity());
        return labelled(
                new ProducerRecord<>(
                        topics.deadLetter(),
                        0,
                        key.getBytes(UTF_8),
                        row == null || text.length() > MAX_ROW_CHARACTERS ? null : text.getBytes(UTF_8)),
                new Label(kind, reason, "key " + Words.excerpt(key, 200), null));
    }

    public static DeadLetter read(ConsumerRecord<byte[], byte[]> record) {
        Label label = Stored.read(record.headers().lastHeader(HEADER).value(), Label.class);
        return new DeadLetter(label.kind, label.reason, label.origin, label.version, record);
    }

    private static ProducerRecord<byte[], byte[]> labelled(ProducerRecord<byte[], byte[]> record, Label label) {
        record.headers().add(HEADER, Stored.write(label));
        return record;
    }
}
