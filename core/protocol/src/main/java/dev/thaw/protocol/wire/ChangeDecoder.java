package dev.thaw.protocol.wire;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.log.Markers;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a table's live records and backlog chunks. To learn whether a live record counts, use a
 * {@code RecordValidator}. Not safe for several threads.
 */
public final class ChangeDecoder {
    private final Table table;
    private final int ownSchemaId;
    private final SchemaLookup registry;
    private final Map<Object, ChangeReader> readers = new HashMap<>();
    private final Map<Object, Table> earlier = new HashMap<>();

    public ChangeDecoder(Table table, int ownSchemaId, SchemaLookup registry) {
        this.table = table;
        this.ownSchemaId = ownSchemaId;
        this.registry = registry;
        readers.put(ownSchemaId, new ChangeReader(table, ChangeEncoder.schema(table)));
    }

    /** Knows the schema of another definition of the table without asking the registry. */
    public void know(int schemaId, Table definition) {
        earlier.put(schemaId, definition);
    }

    public Table table() {
        return table;
    }

    /** Writes what this reads. */
    public ChangeEncoder encoder() {
        return new ChangeEncoder(table, ownSchemaId);
    }

    /** The id or GUID of the schema that a record names, or null if that is one of the table's own. */
    public @Nullable Object otherSchemaOf(LiveRecord live) {
        Object id = framing(live.record().value(), live.record().headers()).schemaId();
        return id.equals(ownSchemaId) || earlier.containsKey(id) ? null : id;
    }

    /** @throws UnfitException if the record cannot be stored exactly. An outage throws something else. */
    public List<Write> writes(LiveRecord live) {
        List<Write> writes = writes(live.record(), live.version());
        int partition = table.partitionOf(writes.get(0).identity());
        if (partition != live.partition()) {
            throw new UnfitException("its key belongs in partition " + partition + ", not " + live.partition()
                    + ", so its order is unknown: see the key's form and the partitioner in docs/producers.md");
        }
        return writes;
    }

    /** The same in any partition. All of the writes are to one key. */
    public List<Write> writes(ConsumerRecord<byte[], byte[]> record, Version version) {
        List<Write> writes = decode(record.value(), record.headers())
                .completed(table, version)
                .writes(table, version);
        if (writes.size() > 1
                && !table.keyOf(writes.get(0).identity())
                        .equals(table.keyOf(writes.get(1).identity()))) {
            throw new UnfitException("`before` and `after` have different keys: send a delete and an insert");
        }
        return writes;
    }

    public Change decode(byte @Nullable [] value, Headers headers) {
        Framing framing = framing(value, headers);
        ChangeReader reader = reader(framing.schemaId());
        AvroInput in = new AvroInput(requireNonNull(value), framing.start());
        Change change = reader.read(in, Writers.KAFKA);
        if (!in.isAtEnd()) {
            throw AvroInput.malformed();
        }
        return change;
    }

    private static Framing framing(byte @Nullable [] value, Headers headers) {
        Markers.unfit(headers).ifPresent(reason -> {
            throw new UnfitException(reason);
        });
        if (value == null) {
            throw new UnfitException("it has no value: a delete is a record with `before` alone");
        }
        return Framing.of(value, headers)
                .orElseThrow(() -> new UnfitException("the value is not Avro in Confluent's wire format"));
    }

    /** Visits the writes in a backlog record: see {@link Chunk}. */
    public void readChunk(byte[] chunk, Consumer<Write> visitor) {
        readChunk(chunk, (in, version) -> false, visitor);
    }

    /** @param fastPath is offered each change in the table's own schema first, and says whether it has taken it */
    public void readChunk(byte[] chunk, BiPredicate<AvroInput, Version> fastPath, Consumer<Write> visitor) {
        VersionedJson.requireKnown(chunk[0], "backlog chunk");
        int schemaId = ByteBuffer.wrap(chunk).getInt(1);
        ChangeReader reader = reader(schemaId);
        AvroInput in = new AvroInput(chunk, Framing.PREFIX_BYTES);
        while (!in.isAtEnd()) {
            Version version = new Version(in.readLong(), in.readLong());
            int start = in.position();
            if (schemaId != ownSchemaId || !fastPath.test(in, version)) {
                in.seek(start);
                reader.read(in, Writers.SNOWFLAKE).writes(table, version).forEach(visitor);
            }
        }
    }

    /** The Avro of a record that starts with the id of the table's own schema, or else null. */
    public @Nullable AvroInput inOwnSchema(LiveRecord live) {
        byte[] value = live.record().value();
        boolean own = value != null
                && value.length >= Framing.PREFIX_BYTES
                && value[0] == ChangeEncoder.MAGIC
                && ByteBuffer.wrap(value).getInt(1) == ownSchemaId
                && live.record().headers().lastHeader(Framing.HEADER) == null
                && Markers.unfit(live.record().headers()).isEmpty();
        return own ? new AvroInput(value, Framing.PREFIX_BYTES) : null;
    }

    private ChangeReader reader(Object id) {
        return readers.computeIfAbsent(
                id,
                key -> Optional.ofNullable(earlier.get(id))
                        .map(definition -> new ChangeReader(table, ChangeEncoder.schema(definition)))
                        .orElseGet(() -> parse(id, lookUp(id).orElseThrow(() -> missingSchema(id)))));
    }

    /** Takes a schema's text, so that the registry is not asked for it. */
    public void learn(Object id, String schema) {
        readers.computeIfAbsent(id, key -> parse(id, schema));
    }

    private ChangeReader parse(Object id, String schema) {
        try {
            return new ChangeReader(table, new Schema.Parser().parse(schema));
        } catch (AvroRuntimeException e) {
            throw new UnfitException("schema " + id + " is not an Avro schema");
        }
    }

    /** Asks the registry. One that lacks even the table's own schema is the wrong one, or has lost its data. */
    public Optional<String> lookUp(Object id) {
        Optional<String> schema = registry.find(id);
        if (schema.isEmpty() && registry.find(ownSchemaId).isEmpty()) {
            throw ThawException.unavailable(table + ": the schema registry no longer has the table's schema "
                    + ownSchemaId + ". Check SCHEMA_REGISTRY_URL, or restore the registry.");
        }
        return schema;
    }

    public static UnfitException missingSchema(Object id) {
        return new UnfitException("it names schema " + id + ", which the registry does not have");
    }
}
