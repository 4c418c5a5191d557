package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A VARIANT can hold more than JSON can. */
class JsonFidelityTest extends ScenarioTest {
    private static final String CONFIG = "tables: [{source: $S.EVENTS, target: $C.events, key: [ID]%s}]";

    @Test
    void valuesThatJsonWouldChangeAreCountedAndRefusedUntilTheConfigAcceptsThem() {
        it.snowflake("""
                CREATE TABLE $S.EVENTS (ID INTEGER, BODY VARIANT, PLAIN ARRAY) CHANGE_TRACKING = TRUE;
                INSERT INTO $S.EVENTS SELECT 1, OBJECT_CONSTRUCT('on', '2024-02-29'::DATE), ARRAY_CONSTRUCT(1, NULL);
                INSERT INTO $S.EVENTS SELECT 2, TO_VARIANT(0.1::FLOAT + 0.2::FLOAT), ARRAY_CONSTRUCT(0.5::FLOAT);
                INSERT INTO $S.EVENTS SELECT 3, TO_VARIANT(TO_BINARY('00FF', 'HEX')), ARRAY_CONSTRUCT('a " NaN');
                INSERT INTO $S.EVENTS SELECT 4, ARRAY_CONSTRUCT('NaN'::FLOAT), NULL;
                INSERT INTO $S.EVENTS SELECT 5, PARSE_JSON('{"on": "2024-02-29", "n": [1.50, null]}'), NULL""");
        it.config(CONFIG.formatted(""));

        assertThat(it.thaw("check").exits(1).out())
                .contains("Column BODY has 4 values", "inexactJson")
                .doesNotContain("PLAIN");
        Result refused = it.thaw("init").exits(1);
        assertThat(refused.out() + refused.err()).contains("Column BODY has 4 values");

        it.config(CONFIG.formatted(", inexactJson: [body]"));
        it.thaw("check").exits(0);
        it.init();
    }

    @Test
    void aNullInAnArrayIsStoredAsValidJsonAndAnInvalidOneIsFoundAndRepaired() {
        it.snowflake("""
                CREATE TABLE $S.EVENTS (ID INTEGER, BODY ARRAY);
                INSERT INTO $S.EVENTS SELECT 1, ARRAY_CONSTRUCT(1, NULL, 3, 'undefined')""");
        it.config(CONFIG.formatted("")).migrate();

        assertThat(it.verifyEqual().get("fetchedRows").asLong()).isZero();
        assertThat(it.clickhouse("SELECT body FROM $C.events FINAL")).isEqualTo("[1,null,3,\"undefined\"]");

        it.damage("$C.events UPDATE body = '[1,undefined,3,\"undefined\"]' WHERE 1");
        it.thaw("verify", "--wait", "90s").exits(1);
        it.thaw("repair", "--wait", "90s").exits(0);
        assertThat(it.clickhouse("SELECT isValidJSON(body) FROM $C.events FINAL"))
                .isEqualTo("1");
    }
}
