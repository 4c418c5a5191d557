package dev.thaw.relay.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.thaw.core.table.UnfitException;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.table.TopicConfig.Format;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.Values;
import dev.thaw.model.version.Change;
import dev.thaw.protocol.progress.RelayProgress.Layout;
import dev.thaw.protocol.wire.SchemaRegistry.AvroSchema;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A converter, and the table that its changes make. In JSON, a single quote stands for a double one. */
final class Feed {
    static final Instant NOW = Instant.parse("2025-01-02T03:04:05.006789Z");

    final Map<String, Row> rows = new TreeMap<>();
    int lookups;
    private final Format format;
    private final Table table;
    private final Map<String, String> defaults = new HashMap<>();
    private final Map<String, Encoding> encodings = new HashMap<>();
    private final List<Schema> schemas = new ArrayList<>();
    private ZoneId timezone;
    private String placeholder;
    private RecordConverter converter;

    /** A table with the key ID, and a column V of this type. */
    Feed(Format format, String type) {
        this(format, Tables.of("ID", "ID NUMBER(18,0)", "V " + type));
    }

    Feed(Format format, Table table) {
        this.format = format;
        this.table = table;
        restart();
    }

    Feed byDefault(String sql) {
        defaults.put("V", sql);
        return restart();
    }

    Feed encoding(String column, String encoding) {
        encodings.put(column, Encoding.parse(encoding));
        return restart();
    }

    Feed timezone(String name) {
        timezone = ZoneId.of(name);
        return restart();
    }

    Feed placeholder(String setting) {
        placeholder = setting;
        return restart();
    }

    Layout layout() {
        return converter.layout();
    }

    /** The next converter knows only what this one would have stored. */
    Feed restart() {
        converter = new RecordConverter(
                table,
                new TopicFeed(
                        new TopicConfig(
                                "events",
                                format,
                                TopicConfig.Start.parse("earliest"),
                                encodings,
                                timezone,
                                placeholder),
                        defaults),
                id -> Optional.of((Integer) id)
                        .filter(number -> number > 0 && number <= schemas.size())
                        .map(number -> new AvroSchema(schemas.get(number - 1), false)),
                converter == null
                        ? Layout.NONE
                        : VersionedJson.read(VersionedJson.write(converter.layout()), Layout.class),
                key -> {
                    lookups++;
                    return Optional.ofNullable(rows.get(table.keyOf(key)));
                },
                Clock.fixed(NOW, ZoneOffset.UTC));
        return this;
    }

    static byte[] json(String text) {
        return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
    }

    /** Registers the schema, and frames the bytes. */
    byte[] avro(String schema, String hex) {
        schemas.add(new Schema.Parser().parse(schema.replace('\'', '"')));
        return HexFormat.of().parseHex("00000000" + HexFormat.of().toHexDigits((byte) schemas.size()) + hex);
    }

    /** @param headers names, each followed by its value */
    static ConsumerRecord<byte[], byte[]> record(byte[] key, byte[] value, String... headers) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("events", 0, 0, key, value);
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add(headers[i], json(headers[i + 1]));
        }
        return record;
    }

    List<Change> send(ConsumerRecord<byte[], byte[]> record) {
        List<Change> changes = converter.changes(record);
        for (Change change : changes) {
            if (change.after() == null) {
                rows.remove(table.keyOf(change.before()));
            } else {
                rows.put(table.keyOf(table.identityOf(change.after())), change.after());
            }
        }
        return changes;
    }

    /** As the relay converts the records of one poll. */
    void sendAll(List<ConsumerRecord<byte[], byte[]>> records) {
        List<ConsumerRecord<byte[], byte[]>> ordered = converter.inOrder(records);
        assertThat(ordered).containsExactlyInAnyOrderElementsOf(records);
        ordered.forEach(this::send);
    }

    List<Change> send(String key, String value, String... headers) {
        return send(record(json(key), json(value), headers));
    }

    /** The text of the row that a record writes, without its first column. */
    String stored(ConsumerRecord<byte[], byte[]> record) {
        return send(record).get(0).after().values().stream()
                .skip(1)
                .map(value -> value == null ? "NULL" : Values.text(value))
                .collect(joining(" "));
    }

    String stored(String value) {
        return stored(record(null, json(value)));
    }

    /** What V gets from this field of a flat record. */
    String field(String field) {
        return stored("{'id': 1, 'v': " + field + "}");
    }

    String refusal(ConsumerRecord<byte[], byte[]> record) {
        UnfitException refusal = catchThrowableOfType(UnfitException.class, () -> send(record));
        assertThat(refusal).as("the refusal").isNotNull();
        assertThat(refusal.getMessage())
                .doesNotContainPattern("\\[B@|byte\\[]|java\\.|(Hash)?Map\\b|ArrayList|Big[DI]|String|Integer|Instant");
        return refusal.getMessage();
    }

    String refusal(String value) {
        return refusal(record(null, json(value)));
    }
}
