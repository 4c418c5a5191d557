package dev.thaw.benchmarks;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import dev.thaw.sandbox.Sandbox;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "benchmarks/run", description = "Measures Thaw beside its peers, in a sandbox of its own.")
public final class Benchmarks implements Runnable {
    enum Name {
        SINK,
        BACKFILL,
        UPDATE,
        STAGED,
        TABLES,
        VERIFY,
        LIVE,
        PARITY,
        SCALE,
        DESIGN,
        KEYS
    }

    @Parameters(
            paramLabel = "NAME",
            description = "sink, backfill, update, staged, tables, verify, live, parity, scale, design or keys.")
    private Name name = Name.SINK;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description =
                    "Trips. Default: 3,000,000; for sink, 5,000,000; for keys, 10,000,000; for tables, 500 tables; for live, 30 seconds' worth at each rate; for parity, 120,000; for design, 200,000 orders.")
    private @Nullable Long rows;

    @Option(names = "--json", description = "Print the figures as JSON.")
    private boolean json;

    public static void main(String[] arguments) {
        java.util.logging.LogManager.getLogManager().reset();
        System.exit(new CommandLine(new Benchmarks())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public void run() {
        long trips = requireNonNullElse(rows, 3_000_000L);
        try (Rig rig = name == Name.STAGED ? new Rig(Sandbox.Extra.OBJECT_STORE) : new Rig()) {
            JsonNode figures = Json.MAPPER.valueToTree(
                    switch (name) {
                        case SINK -> SinkBenchmark.run(rig, requireNonNullElse(rows, 5_000_000L));
                        case STAGED -> StagedBenchmark.run(rig, trips);
                        case TABLES -> TablesBenchmark.run(rig, Math.toIntExact(requireNonNullElse(rows, 500L)));
                        case BACKFILL -> BackfillBenchmark.run(rig, trips);
                        case UPDATE -> UpdateBenchmark.run(rig, trips);
                        case KEYS -> KeyOrderBenchmark.run(rig, requireNonNullElse(rows, 10_000_000L));
                        case VERIFY -> VerifyBenchmark.run(rig, trips);
                        case LIVE -> LiveBenchmark.run(rig, rows);
                        case PARITY -> ParityBenchmark.run(rig, Math.toIntExact(requireNonNullElse(rows, 120_000L)));
                        case DESIGN -> DesignBenchmark.run(rig, requireNonNullElse(rows, 200_000L));
                        case SCALE -> ScaleBenchmark.run(rig, trips);
                    });
            if (json) {
                System.out.println(figures.toPrettyString());
            } else {
                print("", figures);
            }
        }
    }

    private static void print(String path, JsonNode figures) {
        if (figures.isObject()) {
            figures.forEachEntry((key, value) -> print(path + key + " ", value));
        } else {
            System.out.printf(
                    Locale.ROOT,
                    "%-60s %12s%n",
                    path,
                    figures.isIntegralNumber() ? Formats.number(figures.asLong()) : figures.asText());
        }
    }
}
