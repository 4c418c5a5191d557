package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.Phase;
import dev.thaw.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** In a sandbox of its own, since its ClickHouse takes new users only from files, at a start. */
@Tag("slow")
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class PrintedGrantsTest {
    private static final String TABLES = """
            tables:
              - {source: $S.ORDERS, target: $C.orders, key: [ID], %s}
              - {source: $S.PADS, target: $C.pads_versions, view: $C.pads, writers: snowflake}""";

    @TempDir
    Path directory;

    @Test
    void theyAreEnoughInClickHouseUpToTheRelease() throws Exception {
        try (Sandbox sandbox = Sandbox.start(directory.resolve("sandbox"));
                Scenario it = new Scenario(directory, new Environment(sandbox.environment()))) {
            it.orders().insertOrders(20).snowflake("CREATE TABLE $S.PADS (N INT, PAD VARCHAR)");
            it.config(TABLES.formatted("time: PLACED, orderBy: [PLACED]")).init();
            addUser(it.thaw("init", "--print").exits(0).out());
            sandbox.kill(Sandbox.Service.CLICKHOUSE);
            sandbox.restart(Sandbox.Service.CLICKHOUSE);
            it.environment = it.with("CLICKHOUSE_USER", "limited", "CLICKHOUSE_PASSWORD", "secret");
            assertThat(it.thaw("sql", "clickhouse", "SELECT count() FROM system.disks")
                            .err())
                    .contains("Not enough privileges");

            it.start().awaitPhase(Phase.DUAL_WRITE);
            it.snowflake("ALTER TABLE $S.ORDERS ADD COLUMN QTY INTEGER");
            it.insertMoreThanABatch("$S.PADS");
            it.awaitDefinition(1);
            it.thaw("check").exits(0);
            it.cutover();
            it.producer().delete(Scenario.order(0, "")).join();
            it.verifyEqual();
            it.config(TABLES.formatted("time: PLACED")).rebuild().exits(0);
            it.config(TABLES.formatted("time: PLACED, columns: {NOTE: {name: remark}}"))
                    .init();
            it.complete();
            it.thaw("release", "--yes").exits(0);

            assertThat(it.clickhouse("SELECT count(remark) FROM $C.orders_current"))
                    .isEqualTo("19");
            assertThat(it.clickhouse(
                            "SELECT engine, total_rows FROM system.tables WHERE database = '$C' AND name LIKE 'pads%'"))
                    .isEqualTo("MergeTree\t8000");
        }
    }

    private void addUser(String script) throws IOException {
        String grants = script.substring(script.indexOf("-- ClickHouse"))
                .lines()
                .filter(line -> line.startsWith("GRANT "))
                .map(grant -> "<query>" + grant.substring(0, grant.lastIndexOf(" TO ")) + "</query>")
                .collect(joining());
        Path users = Files.createDirectories(directory.resolve("sandbox/clickhouse/users.d"));
        Files.writeString(users.resolve("limited.xml"), """
                <clickhouse><users><limited>
                  <password>secret</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile><grants>%s</grants>
                </limited></users></clickhouse>""".formatted(grants));
    }
}
