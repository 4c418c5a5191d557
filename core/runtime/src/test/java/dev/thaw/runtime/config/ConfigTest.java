package dev.thaw.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.config.Environment;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    private static final String SMALLEST =
            "name: shop\ntables:\n  - source: shop.public.orders\n    target: default.orders\n    key: [ORDER_ID]\n";

    @TempDir
    Path directory;

    @Test
    void theDefaultsAreTheDocumentedOnes() throws IOException {
        TableConfig table = TableConfig.of(
                new SourceName("SHOP", "PUBLIC", "ORDERS"),
                new TargetName("default", "orders"),
                Writers.KAFKA,
                List.of("ORDER_ID"),
                Map.of());
        Config config = read(SMALLEST);

        assertThat(config.tables()).containsExactly(table);
        assertThat(config.gate())
                .extracting("maxLag", "stableFor", "quietFor")
                .containsExactly(Duration.ofSeconds(60), Duration.ofMinutes(5), Duration.ofHours(25));
        assertThat(config)
                .extracting("interval", "settle", "partitions", "backfillRate", "http", "hooks", "kafka")
                .containsExactly(
                        Duration.ofSeconds(10),
                        Duration.ofSeconds(2),
                        4,
                        0,
                        new Config.Http("127.0.0.1", 8428, null),
                        new Config.Hooks(List.of(), List.of()),
                        Map.of());
    }

    @Test
    void theDefaultMaxLagFollowsTheInterval() throws IOException {
        assertThat(read(SMALLEST + "interval: 5m").gate().maxLag()).isEqualTo(Duration.ofSeconds(602));
    }

    @Test
    void aFileSavedOnWindowsReadsTheSame() throws IOException {
        assertThat(read("\uFEFF" + SMALLEST.replace("\n", "\r\n\r\n"))).isEqualTo(read(SMALLEST));
    }

    @Test
    void aVariableIsReadAsTextAndNeverPrinted() throws IOException {
        Config config = read(SMALLEST + "kafka:\n  ssl.key.password: ${SECRET}\n");

        assertThat(config.kafka()).containsEntry("ssl.key.password", "a: $1 #b");
        assertThat(config.toString()).doesNotContain("#b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name: again               | line 6: `name` is given twice
            interval: 10              | `interval` is wrong: '10' is not a duration
            gate: {maxlag: 1s}        | `gate.maxlag` is not a setting
            gate: 5m                  | `gate` must hold `key: value` pairs
            kafka: [a]                | `kafka` must hold `key: value` pairs
            kafka: {check.crcs: may}  | `kafka.check.crcs` is wrong: write true or false
            settle: {a: b}            | `settle` must be a plain value
            policyCheck: no           | `policyCheck` is wrong: write required or waived
            partitions: 0             | must be a whole number from 1 to 256
            http: {token: "${UNSET}"} | needs the environment variable UNSET
            """)
    void aMistakeIsNamed(String line, String message) {
        assertThatThrownBy(() -> read(SMALLEST + line)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            target: | targt:          | `tables[0].targt` is not a setting. Known here: source, target, view, key,
            target: | time:           | `tables[0].target` is missing. Add it.
            key: [ORDER_ID] | interval: 5m | `tables[0].interval` is for mirrored tables alone
            shop.p  | p               | `tables[0].source` is wrong: write public.orders as DATABASE.SCHEMA.TABLE
            _ID]    | _ID, {a: b}]    | `tables[0].key[1]` must be a plain value
            """)
    void aMistakeInATableIsNamedWithItsPlace(String right, String wrong, String message) {
        assertThatThrownBy(() -> read(SMALLEST.replace(right, wrong))).hasMessageContaining(message);
    }

    private Config read(String yaml) throws IOException {
        return Config.read(
                Files.writeString(directory.resolve("thaw.yaml"), yaml), new Environment(Map.of("SECRET", "a: $1 #b")));
    }

    /** With a port that changes, an open page would never find the monitor again after a restart. */
    @ParameterizedTest
    @CsvSource({"nyc-taxi", "python-producer"})
    void anExampleKeepsItsPort(String example) {
        assertThat(Config.read(Path.of("../../examples", example, "thaw.yaml"), new Environment(Map.of()))
                        .http()
                        .port())
                .isPositive();
    }

    @Test
    void aTargetCannotHaveTheNameOfAnothersView() {
        assertThatThrownBy(() -> read(SMALLEST + "  - {source: shop.public.other, target: default.orders_current}"))
                .hasMessageContaining("`tables[1].target`")
                .hasMessageContaining("the name of its view");
    }

    @Test
    void aMirrorWithALongIntervalOfItsOwnIsNotLateWithinIt() throws IOException {
        Config config = read(SMALLEST
                + "  - {source: shop.public.report, target: default.report, writers: snowflake, interval: 5m}");

        assertThat(config.gate(TargetName.parse("default.report")).maxLag()).hasSeconds(602);
        assertThat(config.gate(TargetName.parse("default.orders")).maxLag()).hasSeconds(60);
    }
}
