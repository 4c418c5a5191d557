package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.integration.DebeziumFeed.Form;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.JsonText;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A real PostgreSQL and Debezium's real connector feed the relay. PostgreSQL's rows are the judge. */
@StartsEarly
class PostgresTest extends ScenarioTest {
    /**
     * A column's name, its type in PostgreSQL and in Snowflake, a plain and an awkward value, and PostgreSQL's text of it if a cast
     * does not give that.
     */
    private static final List<Kind> KINDS = Kind.table("""
            flag    | boolean          | BOOLEAN          | true | false |
            small   | smallint         | NUMBER(5,0)      | 1 | -32768 |
            big     | bigint           | NUMBER(19,0)     | 2 | -9223372036854775808 |
            single  | real             | FLOAT            | 0.1 | 'NaN' |
            dbl     | double precision | FLOAT            | 1.7976931348623157e308 | '-Infinity' |
            price   | numeric(12,2)    | NUMBER(12,2)     | 19.99 | -0.01 |
            free    | numeric          | NUMBER(38,10)    | 1.5 | -1234567890123456789012345678.0123456789 |
            cash    | money            | NUMBER(19,2)     | 12.34 | -0.5 | cash::numeric
            code    | char(3)          | VARCHAR(3)       | 'abc' | 'åäö' |
            note    | text             | VARCHAR          | 'plain' | E'{"a": 1}\\t😀' |
            email   | citext           | VARCHAR          | 'A@b.c' | '' |
            mood    | mood             | VARCHAR          | 'sad' | 'ok' |
            ident   | uuid             | UUID             | gen_random_uuid() | '00000000-0000-0000-0000-000000000000' |
            raw     | bytea            | BINARY           | '\\x00ff10' | '\\x75e69d6de79f' | upper(encode(raw, 'hex'))
            one     | bit(1)           | NUMBER(1,0)      | B'1' | B'0' |
            mask    | bit(10)          | NUMBER(4,0)      | B'0101010101' | B'0000000000' | mask::int
            word    | bit(16)          | BINARY           | x'0102' | x'ff00' | lpad(upper(to_hex(word::int)), 4, '0')
            born    | date             | DATE             | '2022-01-08' | '1900-01-01' |
            opens   | time             | TIME(6)          | '08:15:30.123456' | '00:00:30' |
            closes  | time(3)          | TIME(3)          | '17:45:00' | '00:00:00.001' |
            rings   | timetz           | TIME(6)          | '10:15:30+02' | '00:00:00.5+00' | (rings AT TIME ZONE 'UTC')::time
            seen    | timestamp        | TIMESTAMP_NTZ(6) | '2021-04-04 22:54:29.123456' | '1971-06-01 00:00:00' |
            ends    | timestamp(3)     | TIMESTAMP_NTZ(3) | '2021-04-04 22:54:29.5' | '1969-12-31 23:59:59.999' |
            sent    | timestamptz      | TIMESTAMP_LTZ(6) | '2021-04-04 22:54:29.5+02' | '1969-12-31 23:59:59.999999+00' | sent AT TIME ZONE 'UTC'
            took    | interval         | NUMBER(19,0)     | '1 day 02:03:04.5' | '-1 second' | (extract(epoch FROM took) * 1000000)::bigint
            doc     | jsonb            | VARIANT          | '{"b": [1.50, null], "a": "é"}' | '12' |
            limits  | jsonb            | VARIANT          | '{"m": 1.7976931348623157e308}' | '[4.9e-324]' |
            loose   | json             | VARIANT          | '[ {"z": 1,  "y": 2} ]' | '"text"' |
            attrs   | hstore           | OBJECT           | 'a => 1' | 'b => NULL' | hstore_to_json(attrs)
            page    | xml              | VARCHAR          | '<a>1</a>' | '<b/>' |
            host    | inet             | VARCHAR          | '10.0.0.0/8' | '2001:db8::/32' |
            mac     | macaddr          | VARCHAR          | '08:00:2b:01:02:03' | '00:00:00:00:00:00' |
            span    | int4range        | VARCHAR          | '[1,5)' | 'empty' |
            path    | ltree            | VARCHAR          | 'a.b' | 'c' |
            spot    | point            | GEOMETRY         | '(1,2)' | '(-0.5,1e10)' | wkb(spot)
            tags    | text[]           | ARRAY            | '{a,b}' | '{NULL,""}' | to_json(tags)
            counts  | integer[]        | ARRAY            | '{1,2}' | '{}' | to_json(counts)
            longs   | bigint[]         | ARRAY            | '{9223372036854775807}' | '{NULL}' | to_json(longs)
            idents  | uuid[]           | ARRAY            | ARRAY[gen_random_uuid()] | '{}' | to_json(idents)
            prices  | numeric(12,2)[]  | ARRAY            | '{19.99,-1}' | '{NULL}' | to_json(prices)
            ratios  | float8[]         | ARRAY            | '{0.30000000000000004}' | '{}' | to_json(ratios)
            """);

    /** What only the user can say where there is no schema. */
    private static final String ENCODINGS =
            "{price: decimal(2), cash: decimal(2), prices: decimal(2), mask: bits, word: bits(16)}";

    /** Each is so large that PostgreSQL keeps it apart, and leaves it out of an update that does not change it. */
    private static final String LARGE = """
            UPDATE items SET (note, raw, doc, loose, attrs, page, tags, counts, longs, idents) = (
                SELECT string_agg(text, ''), decode(string_agg(text, ''), 'hex'), jsonb_agg(text), json_agg(text),
                    hstore(array_agg(text), array_agg(text)), xmlagg(xmlelement(name a, text)), array_agg(text),
                    array_agg(hashtext(text)), array_agg(hashtextextended(text, 0)), array_agg(text::uuid)
                FROM (SELECT md5(random()::text) AS text FROM generate_series(1, 700)) AS noise)
            WHERE id =\s""";

    private record Kind(String name, String postgres, String snowflake, String plain, String awkward, String text) {
        static List<Kind> table(String lines) {
            return lines.lines()
                    .map(line -> line.split(" *\\| *", -1))
                    .map(cell -> new Kind(
                            cell[0], cell[1], cell[2], cell[3], cell[4], cell[5].isEmpty() ? cell[0] : cell[5]))
                    .toList();
        }

        ColumnType type() {
            return ColumnType.parse(snowflake).orElseThrow();
        }

        Object value(String text) {
            return type().isJson()
                    ? JsonText.canonical(text)
                    : type().fromText(
                                    type() instanceof FloatType
                                            ? text.replace("nan", "NaN").replace("inf", "Infinity")
                                            : text);
        }

        boolean isBytes() {
            return type() instanceof BinaryType || type() instanceof GeospatialType;
        }
    }

    private Postgres postgres;

    private static String each(Function<Kind, String> part) {
        return KINDS.stream().map(part).collect(joining(", "));
    }

    private void insert(int id, Function<Kind, String> value) throws SQLException {
        postgres.execute("INSERT INTO items VALUES (" + id + ", " + each(value) + ")");
    }

    @Test
    void everyCommonTypeArrivesEqualInEachFormWithLargeValuesKeyChangesAndDeletes() throws Exception {
        createSource();
        insert(1, Kind::plain);
        DebeziumFeed feed = it.closeLater(new DebeziumFeed(it, postgres));
        for (int id = 2; id <= 5; id++) {
            insert(id, Kind::plain);
        }
        postgres.execute(LARGE + "2;" + LARGE + "3");
        postgres.execute("UPDATE items SET ratios = ARRAY(SELECT random() FROM generate_series(1, 700)) WHERE id = 5");
        feed.awaitCaughtUp();
        migrate(feed);
        awaitEqual("TRUE");

        // The next run has met no value that would settle a field, nor written any of these rows.
        it.stop(RoleName.RELAY);
        insert(6, Kind::awkward);
        insert(7, kind -> "NULL");
        postgres.execute("""
                UPDATE items SET small = 7 WHERE id = 2; UPDATE items SET id = 13 WHERE id = 3; UPDATE items SET id = 23 WHERE id = 13;
                UPDATE items SET small = 7 WHERE id = 23; DELETE FROM items WHERE id = 4;
                UPDATE items SET small = 7 WHERE id = 5; INSERT INTO items (id, seen) VALUES (8, 'infinity')""");
        feed.awaitCaughtUp();
        it.start();
        awaitEqual("id NOT IN (5, 8)");
        for (Form form : Form.values()) {
            eventually()
                    .untilAsserted(() -> assertThat(
                                    it.thaw("dead-letters", "list", "--table", it.expand("$C." + form.table()))
                                            .out()
                                            .lines()
                                            .filter(line -> line.contains(feed.topic(form))))
                            .satisfiesExactlyInAnyOrder(
                                    line -> assertThat(line).contains("column RATIOS", "REPLICA IDENTITY FULL"),
                                    line -> assertThat(line).contains("column SEEN", "infinity", "send NULL")));
        }

        postgres.execute("""
                ALTER TABLE items REPLICA IDENTITY FULL; UPDATE items SET small = 8 WHERE id IN (2, 5);
                UPDATE items SET seen = NULL WHERE id = 8; UPDATE items SET id = 3 WHERE id = 23; DELETE FROM items WHERE id = 1""");
        awaitEqual("TRUE");
        it.thaw("dead-letters", "dismiss").exits(0);
        it.thaw("verify", "--wait", "90s").exits(0);
    }

    private void createSource() throws Exception {
        postgres = it.closeLater(new Postgres());
        postgres.execute("""
                CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE EXTENSION ltree; CREATE TYPE mood AS ENUM ('sad', 'ok');
                CREATE FUNCTION wkb(float8) RETURNS text RETURN (
                    SELECT upper(string_agg(encode(substr(float8send($1), n, 1), 'hex'), '' ORDER BY n DESC)) FROM generate_series(1, 8) n);
                CREATE FUNCTION wkb(point) RETURNS text RETURN '010100002000000000' || wkb($1[0]) || wkb($1[1]);
                CREATE TABLE items (id integer PRIMARY KEY, %s)""".formatted(each(kind -> kind.name + " " + kind.postgres)));
    }

    private void migrate(DebeziumFeed feed) {
        StringBuilder config = new StringBuilder("tables:");
        for (Form form : Form.values()) {
            it.snowflake("CREATE TABLE $S.%s (ID NUMBER(10,0) NOT NULL, %s)"
                    .formatted(form, each(kind -> kind.name + " " + kind.snowflake)));
            config.append(
                    "\n  - {source: $S.%s, target: $C.%s, key: [ID], topic: {name: %s, format: %s, start: earliest, encodings: %s}}"
                            .formatted(
                                    form,
                                    form.table(),
                                    feed.topic(form),
                                    form == Form.FLATTENED ? "json" : "debezium",
                                    form.hasSchemas ? "{}" : ENCODINGS));
        }
        it.config(config.toString()).migrate();
    }

    /** @param condition picks the rows, in SQL that both understand */
    private void awaitEqual(String condition) throws SQLException {
        Map<String, Object> expected = cells(postgres.query(
                "SELECT id, " + each(kind -> "(" + kind.text + ")::text") + " FROM items WHERE " + condition));
        String columns = each(kind -> "hex(" + (kind.isBytes() ? "hex(" : "toString(") + kind.name + "))");
        for (Form form : Form.values()) {
            eventually()
                    .untilAsserted(() -> assertThat(cells(it.clickhouse("SELECT hex(toString(id)), " + columns
                                            + " FROM $C." + form.table() + "_current WHERE " + condition)
                                    .lines()
                                    .map(line -> Stream.of(line.split("\t", -1))
                                            .map(cell -> cell.equals("\\N")
                                                    ? null
                                                    : new String(HexFormat.of().parseHex(cell), UTF_8))
                                            .toList())
                                    .toList()))
                            .as(() ->
                                    form + " " + it.thaw("dead-letters", "list").out())
                            .containsExactlyEntriesOf(expected));
        }
    }

    /** Each value under its row's id and its column's name, in a form that does not depend on how it was printed. */
    private static Map<String, Object> cells(List<List<String>> rows) {
        Map<String, Object> cells = new TreeMap<>();
        for (List<String> row : rows) {
            for (int i = 0; i < KINDS.size(); i++) {
                String text = row.get(i + 1);
                cells.put(
                        row.get(0) + " " + KINDS.get(i).name,
                        text == null ? null : KINDS.get(i).value(text));
            }
        }
        return cells;
    }
}
