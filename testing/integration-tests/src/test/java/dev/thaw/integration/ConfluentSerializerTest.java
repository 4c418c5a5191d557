package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.protocol.wire.ChangeEncoder;
import java.time.Instant;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "thaw.serializer", matches = ".+", disabledReason = "Needs -Pcontainers.")
class ConfluentSerializerTest extends ScenarioTest {
    @Test
    void aRowFromConfluentsSerializerReachesBothWarehouses() throws Exception {
        it.orders().migrate();
        Schema change = ChangeEncoder.schema(it.table());
        Schema row = change.getField("after").schema().getTypes().get(1);
        GenericRecord order = new GenericRecordBuilder(row)
                .set(row.getFields().get(0), 7L)
                .set(
                        row.getFields().get(1),
                        Instant.parse("2024-01-01T00:00:00Z").toEpochMilli() * 1_000)
                .set(row.getFields().get(2), "from Confluent")
                .build();

        try (KafkaProducer<String, GenericRecord> producer = new KafkaProducer<>(Map.of(
                "bootstrap.servers", it.environment.require("KAFKA_BOOTSTRAP_SERVERS"),
                "key.serializer", StringSerializer.class.getName(),
                "value.serializer", System.getProperty("thaw.serializer"),
                "schema.registry.url", it.environment.require("SCHEMA_REGISTRY_URL"),
                "auto.register.schemas", false))) {
            GenericRecord value =
                    new GenericRecordBuilder(change).set("after", order).build();
            producer.send(new ProducerRecord<>(it.topics().dual(), "7", value)).get();
        }

        assertThat(it.verifyEqual().get("rows").asLong()).isEqualTo(1);
        assertThat(it.snowflake("SELECT ID, NOTE FROM $S.ORDERS")).isEqualTo("7\tfrom Confluent");
        assertThat(it.clickhouse("SELECT id, toUnixTimestamp(placed), note FROM $C.orders"))
                .isEqualTo("7\t1704067200\tfrom Confluent");
    }
}
