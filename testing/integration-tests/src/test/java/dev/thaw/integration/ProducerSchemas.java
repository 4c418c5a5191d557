package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.protocol.wire.ChangeEncoder;
import java.io.IOException;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.avro.Schema;

/** A producer that registers a schema of its own for {@link Scenario#orders}, and a registry that denies it. */
final class ProducerSchemas {

    private static final String BY_ID = "/schemas/ids/";

    private ProducerSchemas() {}

    /** The table's own fields, in a schema with another id. */
    static int register(Scenario it, Table table, String label) {
        Schema schema = ChangeEncoder.schema(table);
        schema.addProp("producer", it.name + label);
        return it.context()
                .registry()
                .register(it.context().migration().topics(table).dual(), schema);
    }

    static void send(Scenario it, Table table, int schemaId, Map<String, Object> order) {
        send(it, table, schemaId, order, 0);
    }

    /** The row ends in a field `extra`. Its type is null, which takes no bytes. */
    static void sendWithExtraField(Scenario it, Map<String, Object> order) throws IOException {
        Table table = it.table();
        ObjectNode schema = (ObjectNode)
                new ObjectMapper().readTree(ChangeEncoder.schema(table).toString());
        schema.withArray("/fields/1/type/1/fields")
                .addObject()
                .put("name", "extra")
                .put("type", "null");
        int id = it.context().registry().register(it.topics().dual(), new Schema.Parser().parse(schema.toString()));
        send(it, table, id, order);
    }

    /** Sends to the wrong one of two partitions, which makes a dead letter that can be retried. */
    static void misroute(Scenario it, Table table, Map<String, Object> order) {
        send(it, table, it.context().control(table).defined().schemaId(), order, 1);
    }

    private static void send(Scenario it, Table table, int schemaId, Map<String, Object> order, int shift) {
        Row row = Row.of(order.get("ID"), order.get("PLACED"), order.get("NOTE"));
        it.send(
                it.context().migration().topics(table).dual(),
                (table.partitionOf(table.identityOf(row)) + shift) % table.partitions(),
                new ChangeEncoder(table, schemaId).encode(new Change(null, row)));
    }

    /** @param denies is given the id at each request for a schema */
    static HttpProxy denying(Environment direct, IntPredicate denies) {
        return new HttpProxy(
                direct,
                "SCHEMA_REGISTRY_URL",
                (request, registry) -> request.uri().startsWith(BY_ID)
                                && denies.test(Integer.parseInt(request.uri().substring(BY_ID.length())))
                        ? new HttpProxy.Response(
                                404,
                                Map.of(),
                                "{\"error_code\": 40403, \"message\": \"Schema not found\"}".getBytes(UTF_8))
                        : registry.apply(request));
    }
}
