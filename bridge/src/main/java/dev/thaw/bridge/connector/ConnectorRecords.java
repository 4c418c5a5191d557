package dev.thaw.bridge.connector;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.RowChange;
import dev.thaw.model.version.SourceOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@link SourceEvent}s into Connect's records, each with its offset, and back. As with Debezium's transactions, a
 * window begins and ends with a record in a topic of its own.
 */
public final class ConnectorRecords {
    private static final Schema BOUNDARY = boundarySchema();

    private final Map<String, String> partition;
    private final String topic;
    private final ChangeEnvelope envelope;
    private @Nullable ConnectorOffset offset;
    private long emittedBefore;

    public ConnectorRecords(ReadPlan plan, String topic, long emittedBefore) {
        this.partition = partition(plan.table());
        this.topic = topic;
        this.envelope = new ChangeEnvelope(plan.table(), topic);
        this.offset = plan.from() == null ? null : new ConnectorOffset(plan.from(), null, 0);
        this.emittedBefore = emittedBefore;
    }

    static Map<String, String> partition(Table table) {
        return Map.of("table", table.source().toString());
    }

    private static Schema boundarySchema() {
        SchemaBuilder struct = SchemaBuilder.struct().name("dev.thaw.connector.Window");
        Stream.of("status", "time", "positions", "table_created", "reason", "source_state", "error", "error_kind")
                .forEach(name -> struct.field(name, Schema.OPTIONAL_STRING_SCHEMA));
        return struct.field("behind", Schema.OPTIONAL_BOOLEAN_SCHEMA)
                .field("schema", Schema.OPTIONAL_STRING_SCHEMA)
                .build();
    }

    /** Leaves out the part of a resumed window that was emitted before. */
    public List<SourceRecord> write(SourceEvent event) {
        if (event instanceof SourceEvent.Rows rows) {
            Map<String, Object> window = requireNonNull(offset).toMap();
            return rows.changes().stream()
                    .flatMap(change -> write(change, window).stream())
                    .toList();
        } else if (event instanceof SourceEvent.Begin begin) {
            offset = new ConnectorOffset(requireNonNull(offset).from(), begin.offset(), 0);
            return emittedBefore > 0 ? List.of() : List.of(record(boundary("BEGIN", begin.offset())));
        }
        Struct boundary;
        if (event instanceof SourceEvent.End end) {
            boundary =
                    boundary("END", requireNonNull(requireNonNull(offset).to())).put("behind", end.behind());
        } else if (event instanceof SourceEvent.Gap gap) {
            boundary = boundary("GAP", gap.offset()).put("reason", gap.reason()).put("source_state", gap.sourceState());
        } else {
            SourceEvent.Unreadable gone = (SourceEvent.Unreadable) event;
            boundary = boundary("UNREADABLE", gone.offset())
                    .put("reason", gone.reason())
                    .put("source_state", gone.sourceState())
                    .put("error", gone.failure().getMessage())
                    .put("error_kind", gone.failure().kind().name());
        }
        offset = new ConnectorOffset(ConnectorOffset.read(boundary::get, ""), null, 0);
        emittedBefore = 0;
        return List.of(record(boundary));
    }

    private Optional<SourceRecord> write(RowChange change, Map<String, Object> window) {
        ConnectorOffset before = requireNonNull(offset);
        offset = new ConnectorOffset(before.from(), before.to(), before.done() + 1);
        if (offset.done() <= emittedBefore) {
            return Optional.empty();
        }
        Struct key = envelope.key(change);
        Struct value = envelope.value(change, requireNonNull(before.to()).time());
        return Optional.of(new SourceRecord(
                partition, offset.toMap(window), topic, key == null ? null : key.schema(), key, value.schema(), value));
    }

    private static Struct boundary(String status, SourceOffset at) {
        Struct boundary = new Struct(BOUNDARY).put("status", status);
        ConnectorOffset.write(at, "", boundary::put);
        return boundary;
    }

    private SourceRecord record(Struct boundary) {
        return new SourceRecord(
                partition, requireNonNull(offset).toMap(), topic + ".transaction", 0, BOUNDARY, boundary);
    }

    /** The event that gave these records, which are not none. */
    public SourceEvent read(List<SourceRecord> records) {
        Struct first = (Struct) records.get(0).value();
        if (records.get(0).topic().equals(topic)) {
            return new SourceEvent.Rows(records.stream()
                    .map(record -> envelope.read((Struct) record.value()))
                    .toList());
        }
        SourceOffset at = ConnectorOffset.read(first::get, "");
        String reason = first.getString("reason");
        String state = first.getString("source_state");
        return switch (first.getString("status")) {
            case "BEGIN" -> new SourceEvent.Begin(at);
            case "END" -> new SourceEvent.End(first.getBoolean("behind"));
            case "GAP" -> new SourceEvent.Gap(at, reason, state);
            default -> {
                ThawException.Kind kind = ThawException.Kind.valueOf(first.getString("error_kind"));
                yield new SourceEvent.Unreadable(
                        at, new ThawException(kind, first.getString("error"), null), reason, state);
            }
        };
    }
}
