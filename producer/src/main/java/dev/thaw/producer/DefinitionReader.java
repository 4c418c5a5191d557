package dev.thaw.producer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.ThawException;
import dev.thaw.json.Json;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.ControlRecord.Revision;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows one table's definitions in the control log. It passes over every other record, whatever its format, since an application
 * may stay on this library for many releases of Thaw.
 */
final class DefinitionReader implements AutoCloseable {
    private static final int LATEST_FORMAT = 2;

    private final Broker kafka;
    private final String topic;
    private final TargetName target;
    private final TopicReader reader;
    private final List<Definition> definitions = new ArrayList<>();
    private long readTo;

    /** The part of a definition that a producer needs. */
    record Definition(Table table, int schemaId, @Nullable Revision revision) {
        boolean isReleased() {
            return revision != null && revision.cause() == Cause.RELEASED;
        }
    }

    DefinitionReader(Broker kafka, String migration, TargetName target) {
        this.kafka = kafka;
        this.topic = Topics.control(migration);
        this.target = target;
        this.reader = kafka.onDemandReader();
    }

    synchronized Definition latest() {
        if (readTo > 0 || kafka.exists(topic)) {
            reader.read(topic, readTo, reader.end(topic), record -> {
                if (isOwnDefinition(record.value())) {
                    add(VersionedJson.read(record.value(), Definition.class, LATEST_FORMAT));
                }
                readTo = record.offset() + 1;
            });
        }
        if (definitions.isEmpty()) {
            throw ThawException.misconfigured(target + " is not set up in " + topic + ". Run `thaw init` first.");
        }
        return definitions.get(definitions.size() - 1);
    }

    private boolean isOwnDefinition(byte[] record) {
        JsonNode value = VersionedJson.read(record, JsonNode.class, Integer.MAX_VALUE);
        return value.path("type").asText().equals("defined")
                && value.at("/table/target").equals(Json.MAPPER.valueToTree(target));
    }

    private void add(Definition next) {
        if (definitions.isEmpty() || next.revision == null || next.revision.replaces(definitions.size() - 1)) {
            definitions.add(next);
        }
    }

    @Override
    public synchronized void close() {
        reader.close();
    }
}
