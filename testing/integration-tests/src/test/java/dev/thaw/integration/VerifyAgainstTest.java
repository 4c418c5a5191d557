package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source beside a table that another loader fills. None of this needs {@code init}. */
class VerifyAgainstTest extends ScenarioTest {
    private Result verify(String table, String... more) {
        return it.thaw(Stream.concat(Stream.of("verify", "--against", it.expand("$C." + table)), Stream.of(more))
                .toArray(String[]::new));
    }

    @Test
    void valuesAreComparedWhateverTheirTypes() {
        it.snowflake("""
                CREATE TABLE $S.T (ID INT, PRICE NUMBER(9,2), RATE FLOAT, OK BOOLEAN, DAY DATE, SEEN TIMESTAMP_NTZ, PAID TIMESTAMP_TZ,
                    CLOCK TIME, NOTE VARCHAR, DOC VARIANT, LOADED INT);
                INSERT INTO $S.T SELECT 1, 11.80, 0.1, TRUE, '9999-12-31', '2024-01-02 03:04:05.5', '2024-01-02 03:04:05 +02:00',
                    '01:02:03', 'a', PARSE_JSON('{"a": 1, "b": [2]}'), 1;
                INSERT INTO $S.T (ID) VALUES (2)""");
        it.config("tables: [{source: $S.T, target: $C.t, key: [ID], writers: snowflake}]");
        it.clickhouse("""
                CREATE TABLE $C.typed (Id UInt8, price Nullable(Float64), rate Nullable(Float32), ok Nullable(UInt8), day Nullable(String),
                    seen Nullable(DateTime64(3, 'Asia/Tokyo')), paid Nullable(DateTime('Asia/Tokyo')), clock Nullable(String),
                    note LowCardinality(Nullable(String)), doc Nullable(String), _synced UInt8)
                ENGINE = ReplacingMergeTree(_synced) ORDER BY Id;
                SYSTEM STOP MERGES $C.typed;
                INSERT INTO $C.typed (Id, note) VALUES (1, 'old'), (2, NULL);
                INSERT INTO $C.typed VALUES (1, 11.8, 0.1, 1, '9999-12-31', '2024-01-02 03:04:05.5', '2024-01-02 10:04:05', '01:02:03',
                    'a', '{"b":[2], "a":1}', 1);
                CREATE VIEW $C.texts AS SELECT * REPLACE (toString(Id) AS Id, if(isNull(paid), NULL, '2024-01-02T03:04:05+02:00') AS paid)
                FROM $C.typed FINAL;
                CREATE VIEW $C.wrong AS SELECT * REPLACE (price + 0.001 AS price, ifNull(day, 'never') AS day) FROM $C.typed FINAL""");

        assertThat(verify("typed").exits(1).err()).contains("lacks these columns", "LOADED");
        assertThat(verify("typed", "--ignore", "loded").exits(2).err()).contains("loded, which neither table has");
        assertThat(verify("nowhere").exits(2).err()).contains("has no table");
        Result typed = verify("typed", "--ignore", "loaded").exits(0);
        assertThat(typed.out()).contains("equal, 2 rows");
        assertThat(typed.err()).contains("Not compared: _synced");
        assertThat(verify("texts", "--ignore", "loaded,DOC", "--json")
                        .exits(0)
                        .table()
                        .path("fetchedRows")
                        .asLong())
                .isZero();
        assertThat(verify("wrong", "--ignore", "loaded").exits(1).out())
                .contains(
                        "key 1 differs: PRICE should be 11.80 and is 11.801",
                        "key 2 differs: DAY should be NULL and is never")
                .doesNotContain("thaw repair");
    }

    @ParameterizedTest
    @ValueSource(strings = {"key: [ID],", ""})
    void rowsThatAreMissingOrDoubledAreCounted(String key) {
        it.orders().insertOrders(5_000).config("tables: [{source: $S.ORDERS, " + key + " target: $C.orders}]");
        it.clickhouse("""
                CREATE TABLE $C.loaded ENGINE = Log AS
                SELECT if(number = 7, 8, number) AS id, toDateTime('2024-01-01', 'UTC') + id AS placed, 'old' AS note FROM numbers(4999)""");

        JsonNode found = verify("loaded", "--json").exits(1).table();

        assertThat(Stream.of("rows", "missing", "extra", "changed")
                        .map(count -> found.path(count).asLong()))
                .containsExactly(5_000L, 2L, 1L, 0L);
        assertThat(found.path("fetchedRows").asLong()).isLessThan(500);
    }
}
