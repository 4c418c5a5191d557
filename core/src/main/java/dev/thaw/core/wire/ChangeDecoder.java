package dev.thaw.core.wire;

import dev.thaw.core.Stored;
import dev.thaw.core.ThawException;
import dev.thaw.core.log.Change;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.UnfitException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a table's live records and backlog chunks. Every role decodes with this class, so all agree on which records
 * count. Not safe for several threads.
 */
public final class ChangeDecoder {
    private static final String SCHEMA_HEADER = "__value_schema_id";
    private static final int HEADER_BYTES = 5;

    private final Table table;
    private final int ownSchemaId;
    private final SchemaRegistry registry;
    private final Map<Object, ChangeReader> readers = new HashMap<>();

    public ChangeDecoder(Table table, int ownSchemaId, SchemaRegistry registry) {
        this.table = table;
        this.ownSchemaId = ownSchemaId;
        this.registry = registry;
        readers.put(ownSchemaId, new ChangeReader(table, ChangeEncoder.schema(table)));
    }

    /** The writes of a record, or none if it belongs in the dead-letter topic. */
    public List<Write> writesOrNone(LiveRecord live) {
        try {
            return writes(live);
        } catch (UnfitException e) {
            return List.of();
        }
    }

    /** @throws UnfitException if the record cannot be stored exactly. An outage throws something else. */
    public List<Write> writes(LiveRecord live) {
        List<Write> writes =
                decode(live.record().value(), live.record().headers()).writes(table, live.version());
        Identity first = writes.get(0).identity();
        if (writes.size() > 1
                && !table.keyOf(first).equals(table.keyOf(writes.get(1).identity()))) {
            throw new UnfitException("`before` and `after` have different keys: send a delete and an insert");
        }
        int partition = table.partitionOf(first);
        if (partition != live.partition()) {
            throw new UnfitException("its key belongs in partition " + partition + ", not " + live.partition()
                    + ", so its order is unknown: see the key's form and the partitioner in docs/producers.md");
        }
        return writes;
    }

    public Change decode(byte @Nullable [] value, Headers headers) {
        if (value == null) {
            throw new UnfitException("it has no value: a delete is a record with `before` alone");
        }
        Header header = headers.lastHeader(SCHEMA_HEADER);
        boolean inHeader = header != null && header.value() != null;
        ChangeReader reader = reader(schemaId(inHeader ? header.value() : value));
        AvroInput in = new AvroInput(value, inHeader ? 0 : HEADER_BYTES);
        Change change = reader.read(in, false);
        if (!in.isAtEnd()) {
            throw AvroInput.malformed();
        }
        return change;
    }

    private static Object schemaId(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        if (bytes.length >= HEADER_BYTES && bytes[0] == ChangeEncoder.MAGIC) {
            return buffer.getInt(1);
        }
        if (bytes.length == 17 && bytes[0] == 1) {
            return new UUID(buffer.getLong(1), buffer.getLong(9));
        }
        throw new UnfitException("the value is not Avro in Confluent's wire format");
    }

    /** Visits the writes in a backlog record: see {@link Chunk}. */
    public void readChunk(byte[] chunk, Consumer<Write> visitor) {
        readChunk(chunk, (in, version) -> false, visitor);
    }

    /** @param shortcut is offered each change in the table's own schema first, and says whether it has taken it */
    public void readChunk(byte[] chunk, BiPredicate<AvroInput, Version> shortcut, Consumer<Write> visitor) {
        Stored.requireKnown(chunk[0], "backlog chunk");
        int schemaId = ByteBuffer.wrap(chunk).getInt(1);
        ChangeReader reader = reader(schemaId);
        AvroInput in = new AvroInput(chunk, HEADER_BYTES);
        while (!in.isAtEnd()) {
            Version version = new Version(in.readLong(), in.readLong());
            int start = in.position();
            if (schemaId != ownSchemaId || !shortcut.test(in, version)) {
                in.seek(start);
                reader.read(in, true).writes(table, version).forEach(visitor);
            }
        }
    }

    /** The Avro of a record that starts with the id of the table's own schema, or else null. */
    public @Nullable AvroInput inOwnSchema(LiveRecord live) {
        byte[] value = live.record().value();
        boolean own = value != null
                && value.length >= HEADER_BYTES
                && value[0] == ChangeEncoder.MAGIC
                && ByteBuffer.wrap(value).getInt(1) == ownSchemaId
                && live.record().headers().lastHeader(SCHEMA_HEADER) == null;
        return own ? new AvroInput(value, HEADER_BYTES) : null;
    }

    private ChangeReader reader(Object id) {
        return readers.computeIfAbsent(id, missing -> {
            String text = (id instanceof UUID guid ? registry.find(guid) : registry.find((int) id))
                    .orElseThrow(() -> unknown(id));
            try {
                return new ChangeReader(table, new Schema.Parser().parse(text));
            } catch (AvroRuntimeException e) {
                throw new UnfitException("schema " + id + " is not an Avro schema");
            }
        });
    }

    /** A registry that lacks even the table's own schema is the wrong one, or has lost its data: no record's fault. */
    private RuntimeException unknown(Object id) {
        return registry.find(ownSchemaId).isPresent()
                ? new UnfitException("it names schema " + id + ", which the registry does not have")
                : ThawException.unavailable(table + ": the schema registry no longer has the table's schema "
                        + ownSchemaId + ". Check SCHEMA_REGISTRY_URL, or restore the registry.");
    }
}
