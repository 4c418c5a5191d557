package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.operations.Context;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import java.time.Clock;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case fills both sides by hand, and compares them with no role running. A row is (key, V, W). */
class ComparisonTest extends ScenarioTest {
    private static final String EQUAL = "";

    static Stream<Arguments> cases() {
        return Stream.of(
                values("a double that each side rounds its own way", "FLOAT", "0.36640625", "0.36640625", EQUAL),
                values("doubles one bit apart", "FLOAT", "0.1", "0.10000000000000002", "CHANGED a"),
                values("a decimal with a trailing zero", "NUMBER(12,2)", "22777.10", "22777.1", EQUAL),
                values("a negative decimal", "NUMBER(12,2)", "-0.19", "-0.19", EQUAL),
                values("a decimal that lost its sign", "NUMBER(12,2)", "-0.19", "0.19", "CHANGED a"),
                values(
                        "JSON in another order and spacing",
                        "VARIANT",
                        "PARSE_JSON('{\"a\":1,\"b\":[2]}')",
                        "'{ \"b\": [2], \"a\": 1 }'",
                        EQUAL),
                values("JSON null and SQL NULL", "VARIANT", "PARSE_JSON('null')", "NULL", "CHANGED a"),
                values("NULL and zero", "INTEGER", "NULL", "0", "CHANGED a"),
                values("NULL and empty text", "VARCHAR", "''", "NULL", "CHANGED a"),
                values(
                        "one instant at two offsets",
                        "TIMESTAMP_TZ",
                        "'2024-06-01 12:00:00 +09:00'::TIMESTAMP_TZ",
                        "'2024-06-01 03:00:00', 0, NULL",
                        "CHANGED a"),
                values(
                        "one instant at one offset",
                        "TIMESTAMP_TZ",
                        "'2024-06-01 12:00:00 +09:00'::TIMESTAMP_TZ",
                        "'2024-06-01 03:00:00', 540, NULL",
                        EQUAL),
                values(
                        "one wall clock at two offsets",
                        "TIMESTAMP_TZ",
                        "'2024-06-01 12:00:00 +09:00'::TIMESTAMP_TZ",
                        "'2024-06-01 12:00:00', 540, NULL",
                        "CHANGED a"),
                values("bytes that are no text", "BINARY", "TO_BINARY('00FF80', 'HEX')", "unhex('00FF80')", EQUAL),
                values("bytes that would decode alike", "BINARY", "TO_BINARY('FF', 'HEX')", "unhex('FE')", "CHANGED a"),
                Arguments.of(
                        "one row lost and another doubled",
                        "INTEGER",
                        "'a', 1, 1 UNION ALL SELECT 'b', 2, 2",
                        "('a', 1, 1), ('c', 1, 1)",
                        "EXTRA c, MISSING b"),
                Arguments.of(
                        "two rows that swap a value",
                        "INTEGER",
                        "'a', 1, 0 UNION ALL SELECT 'b', 2, 0",
                        "('a', 2, 0), ('b', 1, 0)",
                        "CHANGED a, CHANGED b"),
                Arguments.of(
                        "text that moves between columns",
                        "VARCHAR",
                        "'a', 'a', 'bc'",
                        "('a', 'ab', 'c')",
                        "CHANGED a"),
                Arguments.of(
                        "an empty target",
                        "INTEGER",
                        "'a', 1, 1 UNION ALL SELECT 'b', 2, 2",
                        "",
                        "MISSING a, MISSING b"),
                Arguments.of(
                        "an empty source",
                        "INTEGER",
                        "'a', 1, 1 WHERE FALSE",
                        "('a', 1, 1), ('b', 2, 2)",
                        "EXTRA a, EXTRA b"),
                Arguments.of(
                        "a key twice in Snowflake",
                        "INTEGER",
                        "'a', 1, 1 UNION ALL SELECT 'a', 1, 1",
                        "('a', 1, 1)",
                        "DUPLICATE_KEY a"),
                Arguments.of(
                        "keys that sort one way by bytes and another by letters",
                        "INTEGER",
                        "column1, 1, 1 FROM VALUES ('a'), ('B'), ('\uFF5E'), ('😀'), ('f0000000-0000-0000-0000-000000000001'), ('00000000-0000-0000-f000-000000000000')",
                        "('😀', 1, 1), ('B', 1, 1), ('00000000-0000-0000-f000-000000000000', 1, 1), ('\uFF5E', 1, 2), ('a', 1, 1), ('f0000000-0000-0000-0000-000000000001', 1, 1)",
                        "CHANGED \uFF5E"));
    }

    private static Arguments values(String name, String type, String snowflake, String clickhouse, String expected) {
        return Arguments.of(name, type, "'a', " + snowflake + ", NULL", "('a', " + clickhouse + ", NULL)", expected);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void findsExactlyTheDifferences(String name, String type, String source, String target, String expected) {
        it.snowflake("CREATE TABLE $S.T (ID VARCHAR NOT NULL, V %1$s, W %1$s); INSERT INTO $S.T SELECT %2$s"
                .formatted(type, source));
        Context context =
                it.config("tables: [{source: $S.T, target: $C.t, key: [id]}]").context();
        try (Snowflake snowflake = context.snowflake("test");
                ClickHouse clickhouse = context.clickhouse("test")) {
            TableConfig config = context.config().tables().get(0);
            Table table = new Definition(config, new Catalog(snowflake, config.source()).columns())
                    .table(0, null, true, Column::targetType);
            new TargetDdl(clickhouse, table, TargetDesign.PLAIN).create().forEach(clickhouse::execute);
            if (!target.isEmpty()) {
                it.clickhouse("INSERT INTO $C.t VALUES " + target);
            }
            TableControl control = TableControl.of(
                    new ControlRecord.Defined(table, 1, Map.of(), ControlRecord.Signature.now(Clock.systemUTC())));
            Checkpoint now = new Checkpoint(
                    1,
                    new SourceOffset(
                            snowflake.now(),
                            Positions.start(0),
                            new Catalog(snowflake, table.source()).facts().createdOn()),
                    0);

            try (Reconciler reconciler = new Reconciler(context.migration(), control, snowflake, clickhouse)) {
                Findings findings = reconciler
                        .at(now, Holds.NONE)
                        .everything(now.positions())
                        .findings();
                assertThat(findings.examples().stream()
                                .map(found -> found.kind() + " " + found.key())
                                .sorted()
                                .collect(joining(", ")))
                        .isEqualTo(expected);
            }
        }
    }
}
