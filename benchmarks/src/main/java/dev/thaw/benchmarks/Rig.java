package dev.thaw.benchmarks;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.queries.sql.Script;
import dev.thaw.sandbox.Sandbox;
import dev.thaw.snowflake.Snowflake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A sandbox with the taxi example's tables in Snowflake. */
final class Rig implements AutoCloseable {
    static final String TRIPS = "NYC_TAXI_DB.RAW.TRIPS_RAW";

    static final Path HOME = Path.of(System.getProperty("thaw.home"));
    private static final Path EXAMPLE = HOME.resolve("examples/nyc-taxi");

    final Path directory =
            HOME.resolve("benchmarks/target/run-" + ProcessHandle.current().pid());
    final Environment environment;
    final ClickHouse clickhouse;
    final Snowflake snowflake;

    private final Sandbox sandbox;
    private int trials;
    private @Nullable ProcessHandle thaw;
    private @Nullable String reference;

    Rig(Sandbox.Extra... extras) {
        sandbox = Sandbox.start(directory, extras);
        environment = new Environment(sandbox.environment());
        clickhouse = new ClickHouse(environment, "benchmark");
        snowflake = new Snowflake(environment, "benchmark");
        Script.statements(unchecked(() -> Files.readString(EXAMPLE.resolve("snowflake.sql"))))
                .forEach(snowflake::execute);
    }

    /** A new migration of the trips, with default settings but for the gate's waiting times and the given lines. */
    Trial trial(String... settings) {
        return trial(Map.of(), settings);
    }

    Trial trial(Map<String, String> ofTable, String... settings) {
        String name = "trial" + ++trials;
        ObjectNode trips = (ObjectNode) unchecked(() ->
                        new YAMLMapper().readTree(EXAMPLE.resolve("thaw.yaml").toFile()))
                .at("/tables/0");
        ofTable.forEach(trips::put);
        String yaml = """
                name: %s
                gate: {stableFor: 0s, quietFor: 0s}
                http: {port: 0}
                tables: [%s]
                %s
                """.formatted(name, trips.put("target", "default." + name), String.join("\n", settings));
        return new Trial(this, unchecked(() -> Files.writeString(directory.resolve(name + ".yaml"), yaml)));
    }

    /** Each result must have all the rows, and the same fingerprint as the first. Then it is emptied. */
    void checkAndEmpty(Table table, long rows) {
        JsonNode found = clickhouse
                .rows("SELECT count(), toString(sum(cityHash64(*))) FROM " + table.target())
                .get(0);
        reference = requireNonNullElse(reference, found.get(1).asText());
        require(
                found.get(0).asLong() == rows && found.get(1).asText().equals(reference),
                "Expected " + rows + " rows with the fingerprint " + reference + ", and found " + found);
        clickhouse.execute("DROP TABLE " + table.target() + " SYNC");
        new TargetDdl(clickhouse, table, TargetDesign.PLAIN).create().forEach(clickhouse::execute);
    }

    void watch(ProcessHandle process) {
        thaw = process;
    }

    /** The CPU time so far of each process. "client" is this one, and "thaw" the latest that it has started. */
    Map<String, Duration> cpu() {
        Map<String, Duration> cpu =
                new TreeMap<>(Map.of("client", cpu(ProcessHandle.current().pid())));
        cpu.put(
                "thaw",
                Optional.ofNullable(thaw)
                        .flatMap(process -> process.info().totalCpuDuration())
                        .orElse(Duration.ZERO));
        for (Sandbox.Service service :
                List.of(Sandbox.Service.KAFKA, Sandbox.Service.CLICKHOUSE, Sandbox.Service.SNOWFLAKE)) {
            cpu.put(service.name().toLowerCase(Locale.ROOT), cpu(sandbox.pid(service)));
        }
        return cpu;
    }

    private static Duration cpu(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().totalCpuDuration())
                .orElseThrow();
    }

    static void await(BooleanSupplier condition) {
        require(Waiting.until(Duration.ofHours(2), condition), "Gave up waiting");
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }

    static <T> T unchecked(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        snowflake.close();
        clickhouse.close();
        sandbox.close();
        unchecked(() -> {
            Utils.delete(directory.toFile());
            return directory;
        });
    }
}
