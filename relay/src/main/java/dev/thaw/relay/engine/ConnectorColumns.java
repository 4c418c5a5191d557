package dev.thaw.relay.engine;

import static dev.thaw.clickhouse.ClickHouseSql.literal;

import dev.thaw.model.type.Encoding;
import dev.thaw.relay.format.ConnectorShape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two columns of Snowflake's Kafka connector, from the engine's virtual columns. */
final class ConnectorColumns {
    static final List<String> VIRTUAL =
            List.of("_topic", "_partition", "_offset", "_timestamp_ms", "_key", "`_headers.name`", "`_headers.value`");

    static final Field CONTENT = new Field("nullIf(raw, 'null')", "0", "0", null);

    static final List<Requirement> REQUIREMENTS = List.of(
            new Requirement(
                    "NOT startsWith(_key, char(0)) AND NOT (JSONHas(_key, 'schema') AND JSONHas(_key, 'payload'))",
                    "A record's key has a schema, which this view cannot read"),
            new Requirement("arrayUniq(`_headers.name`) = length(`_headers.name`)", "A record has a header twice"));

    private ConnectorColumns() {}

    /**
     * @param timestampType the name that Kafka has for the topic's timestamps
     * @param keys whether the connector read keys as text or as JSON, if the user has said so
     */
    static Field metadata(ConnectorShape shape, String timestampType, @Nullable Encoding keys) {
        String key = Encoding.TEXT.equals(keys)
                ? asString("_key")
                : asJson("_key", Encoding.JSON.equals(keys) ? "" : "^\\s*[\\[{]");
        String headers =
                "arrayStringConcat(arrayMap((name, header) -> concat(toJSONString(name), ':', %s), `_headers.name`, `_headers.value`), ',')"
                        .formatted(shape.hasContent() ? asJson("header", "^\\s*[^\\s\"n]") : asString("header"));
        return new Field(
                ("concat('{', %s, ':', toString(toUnixTimestamp64Milli(_timestamp_ms)), if(empty(`_headers.name`), '', concat(',\"headers\":{', %s, '}')),"
                                + " if(_key = '', '', concat(',\"key\":', %s)), ',\"offset\":', toString(_offset), ',\"partition\":', toString(_partition),"
                                + " ',\"topic\":', toJSONString(_topic), '}')")
                        .formatted(literal("\"" + timestampType + "\""), headers, key),
                "0",
                "0",
                null);
    }

    /** The bytes as they are if they are JSON that starts so, and otherwise as a string. */
    private static String asJson(String bytes, String start) {
        return "if(%s AND %s, %s, %s)"
                .formatted(Cast.matches(bytes, start), JsonFormat.isJson(bytes), bytes, asString(bytes));
    }

    private static String asString(String bytes) {
        return "toJSONString(if(isValidUTF8(%1$s), %1$s, base64Encode(%1$s)))".formatted(bytes);
    }
}
