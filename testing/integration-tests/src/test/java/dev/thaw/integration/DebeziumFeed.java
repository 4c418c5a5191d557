package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.Waiting;
import dev.thaw.protocol.kafka.KafkaClients;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.debezium.transforms.ExtractNewRecordState;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/** Debezium's own connector for PostgreSQL. Each change of the table {@code items} goes to a topic for each form, as Connect would write it. */
final class DebeziumFeed implements AutoCloseable {
    private static final int PARTITIONS = 3;

    enum Form {
        WITH_SCHEMAS(true, null),
        WITHOUT_SCHEMAS(false, null),
        /** A delete is the old row, marked {@code __deleted}. */
        FLATTENED(false, "rewrite"),
        /** A delete is a tombstone alone. */
        FLATTENED_WITH_SCHEMAS(true, "tombstone");

        final boolean hasSchemas;
        private final String deletes;

        Form(boolean hasSchemas, String deletes) {
            this.hasSchemas = hasSchemas;
            this.deletes = deletes;
        }

        String table() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final String prefix;
    private final Postgres postgres;
    private final KafkaProducer<byte[], byte[]> producer;
    private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
    private final CompletableFuture<String> ended = new CompletableFuture<>();
    private final AtomicLong marksSeen = new AtomicLong();

    /** Returns once the snapshot is in the topics. */
    DebeziumFeed(Scenario it, Postgres postgres) throws SQLException {
        this.prefix = it.name;
        this.postgres = postgres;
        KafkaClients kafka = it.closeLater(new KafkaClients(it.environment, Map.of(), Clock.systemUTC()));
        this.producer = it.closeLater(kafka.producer());
        Waiting.result(kafka.admin()
                .createTopics(Stream.of(Form.values())
                        .map(form -> new NewTopic(topic(form), PARTITIONS, (short) 1))
                        .toList())
                .all());
        postgres.execute("CREATE TABLE marks (id serial PRIMARY KEY)");
        List<Output> outputs = Stream.of(Form.values()).map(Output::new).toList();
        engine = DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings())
                .notifying((events, committer) -> {
                    for (RecordChangeEvent<SourceRecord> event : events) {
                        if (event.record().topic().endsWith(".items")) {
                            outputs.forEach(output -> output.send(event.record()));
                        } else if (event.record().topic().endsWith(".marks")) {
                            marksSeen.incrementAndGet();
                        }
                    }
                })
                .using((success, message, failure) -> ended.complete(message))
                .build();
        Waiting.daemon("debezium").execute(engine);
        awaitCaughtUp();
    }

    private Properties settings() {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "name",
                prefix,
                "topic.prefix",
                prefix,
                "connector.class",
                PostgresConnector.class.getName(),
                "offset.storage",
                "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
                "plugin.name",
                "pgoutput",
                "poll.interval.ms",
                "50",
                "database.hostname",
                Postgres.HOST,
                "database.port",
                String.valueOf(postgres.port),
                "database.user",
                Postgres.USER,
                "database.dbname",
                "postgres"));
        return settings;
    }

    String topic(Form form) {
        return prefix + "-" + form.table();
    }

    /** Waits until the topics have all that PostgreSQL has committed. */
    void awaitCaughtUp() throws SQLException {
        long mark = Long.parseLong(postgres.query("INSERT INTO marks DEFAULT VALUES RETURNING id")
                .get(0)
                .get(0));
        eventually().until(() -> marksSeen.get() >= mark || ended.isDone());
        assertThat(ended.getNow(null)).as("why the connector ended").isNull();
    }

    private final class Output {
        private final Form form;
        private final JsonConverter json = new JsonConverter();
        private final HeaderConverter headers = new SimpleHeaderConverter();
        private final ExtractNewRecordState<SourceRecord> flatten = new ExtractNewRecordState<>();

        Output(Form form) {
            this.form = form;
            json.configure(Map.of("schemas.enable", form.hasSchemas), false);
            flatten.configure(form.deletes == null ? Map.of() : Map.of("delete.tombstone.handling.mode", form.deletes));
        }

        void send(SourceRecord change) {
            SourceRecord record = form.deletes == null ? change : flatten.apply(change);
            if (record == null) {
                return;
            }
            String topic = topic(form);
            ProducerRecord<byte[], byte[]> written = new ProducerRecord<>(
                    topic,
                    json.fromConnectData(topic, record.keySchema(), record.key()),
                    json.fromConnectData(topic, record.valueSchema(), record.value()));
            record.headers()
                    .forEach(header -> written.headers()
                            .add(
                                    header.key(),
                                    headers.fromConnectHeader(topic, header.key(), header.schema(), header.value())));
            Waiting.result(producer.send(written));
        }
    }

    @Override
    public void close() throws IOException {
        if (!ended.isDone()) {
            engine.close();
        }
    }
}
