package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.config.Environment;
import dev.thaw.core.log.Change;
import dev.thaw.core.table.Row;
import dev.thaw.core.wire.ChangeEncoder;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.avro.Schema;

/** A producer that registers a schema of its own for {@link Scenario#orders}, and a registry that denies it. */
final class ProducerSchemas {

    private ProducerSchemas() {}

    /** The table's own fields, in a schema with another id. */
    static int register(Scenario it, String label) {
        Schema schema = ChangeEncoder.schema(it.table());
        schema.addProp("producer", it.name + label);
        return it.context().migration().registry().register(it.topics().dual(), schema);
    }

    static void send(Scenario it, int schemaId, Map<String, Object> order) {
        Row row = Row.of(order.get("ID"), order.get("PLACED"), order.get("NOTE"));
        it.send(
                it.topics().dual(),
                it.table().partitionOf(it.table().identityOf(row)),
                new ChangeEncoder(it.table(), schemaId).encode(new Change(null, row)));
    }

    /** @param denies is asked at each request for the schema */
    static HttpProxy denying(Environment direct, int schemaId, BooleanSupplier denies) {
        return new HttpProxy(direct, "SCHEMA_REGISTRY_URL", (request, registry) ->
                request.uri().equals("/schemas/ids/" + schemaId) && denies.getAsBoolean()
                        ? new HttpProxy.Response(404, Map.of(), "{\"error_code\": 40403, \"message\": \"Schema not found\"}".getBytes(UTF_8))
                        : registry.apply(request));
    }
}
