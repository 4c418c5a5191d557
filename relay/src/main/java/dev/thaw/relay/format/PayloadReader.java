package dev.thaw.relay.format;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.wire.AvroInput;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.Framing;
import dev.thaw.protocol.wire.SchemaRegistry.AvroSchema;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Reads a record's value or key into maps, lists and scalars. Each writer's schema is compiled once. Not safe for several threads. */
final class PayloadReader {
    /** A registry node may not know a schema that another node has just taken. */
    private static final Duration REGISTRY_LAG = Duration.ofSeconds(15);

    private static final int MAX_JSON_SCHEMAS = 100;

    /** A key with a greater "id" is other bytes that happen to start with a zero. */
    private static final int MAX_KEY_SCHEMA_ID = 1 << 24;

    private final TopicConfig.Format format;
    private final Function<Object, Optional<AvroSchema>> registry;
    private final Clock clock;
    private final Map<Object, Avro> avroSchemas = new HashMap<>();
    private final Map<Map<?, ?>, UnaryOperator<Object>> jsonSchemas = new HashMap<>();
    private final Map<Object, Instant> missingAt = new HashMap<>();

    /**
     * @param hasSchema whether one said what its numbers and bytes mean
     * @param indirect see {@link dev.thaw.protocol.progress.RelayProgress.Layout}
     */
    record Payload(@Nullable Object tree, boolean hasSchema, boolean indirect) {
        static final Payload NONE = new Payload(null, false, false);
    }

    private record Avro(AvroTree tree, boolean hasReferences) {}

    /** @param registry gives nothing only for an id that the right registry does not have */
    PayloadReader(TopicConfig.Format format, Function<Object, Optional<AvroSchema>> registry, Clock clock) {
        this.format = format;
        this.registry = registry;
        this.clock = clock;
    }

    /** No message quotes the record, which may hold a skipped column. */
    Payload value(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = record.value();
        if (value == null) {
            return Payload.NONE;
        }
        Framing framing = Framing.of(value, record.headers()).orElse(null);
        if (framing != null) {
            return framed(value, framing, record.timestamp());
        } else if (format == TopicConfig.Format.AVRO) {
            throw new UnfitException(
                    "the value is not Avro in Confluent's wire format. Have the producer send that, or change `topic.format`");
        }
        return json(value, 0);
    }

    /** Empty unless the key is JSON, or Avro with a known schema. A key is often neither, whatever the values are. */
    Optional<Payload> key(ConsumerRecord<byte[], byte[]> record) {
        byte[] key = record.key();
        RecordHeaders headers = new RecordHeaders();
        Header id = record.headers().lastHeader("__key_schema_id");
        if (id != null) {
            headers.add("__value_schema_id", id.value());
        }
        Framing framing = Framing.of(key, headers).orElse(null);
        try {
            if (framing == null) {
                // Jackson would take a binary number for JSON in UTF-16 or UTF-32.
                return IntStream.range(0, key.length).anyMatch(i -> key[i] == 0)
                        ? Optional.empty()
                        : Optional.of(json(key, 0));
            } else if (framing.schemaId() instanceof Integer number && (number <= 0 || number >= MAX_KEY_SCHEMA_ID)) {
                return Optional.empty();
            }
            // A binary long may start as the wire format does, so its "schema" is not waited for.
            long written = key.length == Long.BYTES && id == null ? 0 : record.timestamp();
            // What merely reads as a single JSON value may be Avro.
            return Optional.of(framed(key, framing, written))
                    .filter(read -> read.hasSchema() || read.tree() instanceof Map);
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }

    private Payload framed(byte[] bytes, Framing framing, long written) {
        int start = framing.start();
        if (format == TopicConfig.Format.JSON) {
            return json(bytes, start);
        }
        // Debezium's topics may be in either, and Avro too can start with a brace.
        if (format == TopicConfig.Format.DEBEZIUM
                && start < bytes.length
                && bytes[start] == '{'
                && bytes[bytes.length - 1] == '}'
                && bytes.length - start > 1) {
            return json(bytes, start);
        }
        Avro avro = schema(framing.schemaId(), written);
        return new Payload(avro.tree.read(new AvroInput(bytes, start)), true, start == 0 || avro.hasReferences);
    }

    Payload json(byte[] bytes, int start) {
        Object tree = JsonTrees.read(bytes, start);
        if (tree instanceof Map<?, ?> fields
                && fields.size() == 2
                && fields.containsKey("schema")
                && fields.containsKey("payload")) {
            Object payload = fields.get("payload");
            if (fields.get("schema") instanceof Map<?, ?> schema) {
                return new Payload(payload == null ? null : compiled(schema).apply(payload), true, true);
            } else if (fields.get("schema") == null && (payload == null || format == TopicConfig.Format.DEBEZIUM)) {
                return new Payload(payload, false, true);
            }
        }
        return new Payload(tree, false, start > 0);
    }

    private UnaryOperator<Object> compiled(Map<?, ?> schema) {
        if (jsonSchemas.size() > MAX_JSON_SCHEMAS) {
            jsonSchemas.clear();
        }
        return jsonSchemas.computeIfAbsent(schema, ConnectJson::compile);
    }

    private Avro schema(Object id, long written) {
        Instant settled = Instant.ofEpochMilli(written).plus(REGISTRY_LAG);
        if (!avroSchemas.containsKey(id)
                && !missingAt.getOrDefault(id, Instant.MIN).isAfter(settled)) {
            Instant now = clock.instant();
            registry.apply(id)
                    .ifPresentOrElse(
                            found -> avroSchemas.put(id, new Avro(new AvroTree(found.schema()), found.hasReferences())),
                            () -> missingAt.put(id, now));
            // A time far in the future is no reason to wait.
            if (!avroSchemas.containsKey(id)
                    && Duration.between(now, settled).minus(REGISTRY_LAG).abs().compareTo(REGISTRY_LAG) < 0) {
                throw ThawException.unavailable("The registry does not have schema " + id + " yet. Wait a moment.");
            }
        }
        return Optional.ofNullable(avroSchemas.get(id)).orElseThrow(() -> ChangeDecoder.missingSchema(id));
    }
}
