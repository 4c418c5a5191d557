package dev.thaw.relay.format;

import dev.thaw.model.table.Table;
import dev.thaw.model.type.Encoding;
import dev.thaw.relay.format.PayloadReader.Payload;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** The columns in which Snowflake's Kafka connector puts a record and what Kafka knows of it. */
public final class ConnectorShape {
    private final boolean hasMetadata;
    private final boolean hasContent;

    public ConnectorShape(Table table) {
        this.hasMetadata = has(table, KafkaConnectorTable.METADATA);
        this.hasContent = hasMetadata && has(table, KafkaConnectorTable.CONTENT);
    }

    public boolean hasMetadata() {
        return hasMetadata;
    }

    /** Whether a record goes into one column whole. */
    public boolean hasContent() {
        return hasContent;
    }

    private static boolean has(Table table, String name) {
        return table.sourceColumns().stream()
                .anyMatch(column ->
                        column.sourceName().equals(name) && column.sourceType().isJson());
    }

    /** @param keys whether the connector read keys as text or as JSON, if the user has said so */
    Map<String, Object> metadata(
            ConsumerRecord<byte[], byte[]> record, PayloadReader payloads, @Nullable Encoding keys) {
        Map<String, Object> metadata = new TreeMap<>(
                Map.of("topic", record.topic(), "partition", record.partition(), "offset", record.offset()));
        if (record.timestampType() != TimestampType.NO_TIMESTAMP_TYPE) {
            metadata.put(record.timestampType().name, record.timestamp());
        }
        if (record.key() != null) {
            Optional<Payload> parsed = Encoding.TEXT.equals(keys) ? Optional.empty() : payloads.key(record);
            metadata.put(
                    "key",
                    parsed.filter(key -> Encoding.JSON.equals(keys)
                                    || key.hasSchema()
                                    || key.tree() instanceof Map
                                    || key.tree() instanceof List)
                            .map(Payload::tree)
                            .orElseGet(() -> text(record.key())));
        }
        Map<String, @Nullable Object> headers = new TreeMap<>();
        record.headers()
                .forEach(header -> headers.put(header.key(), header.value() == null ? null : header(header.value())));
        if (!headers.isEmpty()) {
            metadata.put("headers", headers);
        }
        return metadata;
    }

    /** Version 3, whose tables have the content whole, kept the numbers, booleans, lists and maps that Connect finds in a header's text. */
    private Object header(byte[] bytes) {
        String text = text(bytes);
        return JsonTrees.parse(text)
                .filter(tree -> !(tree instanceof String) && hasContent())
                .orElse(text);
    }

    /** Bytes that are no text go as Base64, which loses nothing. */
    private static String text(byte[] bytes) {
        return Bytes.text(bytes).orElseGet(() -> Base64.getEncoder().encodeToString(bytes));
    }
}
