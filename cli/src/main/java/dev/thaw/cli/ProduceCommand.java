package dev.thaw.cli;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import dev.thaw.model.table.TableConfig;
import dev.thaw.runtime.config.Config;
import dev.thaw.taxi.TripFlow;
import dev.thaw.taxi.TripSink;
import dev.thaw.taxi.trips.TripFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "produce",
        description =
                "Writes taxi trips, generated or from a TLC file. By default, 60 a minute to Kafka until stopped.")
final class ProduceCommand extends Subcommand {
    enum Destination {
        KAFKA,
        SNOWFLAKE
    }

    @Option(
            names = "--rate",
            paramLabel = "PER_MINUTE",
            description = "With --count or --file, the default is as fast as it can.")
    private @Nullable Long rate;

    @Option(names = "--count", paramLabel = "N", description = "Stop after so many trips.")
    private @Nullable Long count;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "A CSV file of yellow or green cab trips, gzipped if it ends in .gz.")
    private @Nullable Path file;

    @Option(
            names = "--history",
            paramLabel = "DURATION",
            description = "With --count, spread the trips over this much of the past, such as 1460d.")
    private @Nullable Duration history;

    @Option(
            names = "--to",
            paramLabel = "kafka|snowflake",
            description = "Snowflake is written straight, as by a writer that has not moved.")
    private Destination destination = Destination.KAFKA;

    @Option(names = "--table", paramLabel = "NAME", description = "The trips table. Default: the config's first.")
    private List<String> tableNames = new ArrayList<>();

    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

    @Override
    public Integer call() {
        if ((rate != null && rate < 1)
                || (count != null && count < 0)
                || (history != null && (count == null || file != null))) {
            throw ThawException.misconfigured(
                    "--rate must be 1 or more, --count must be 0 or more, and --history goes with --count.");
        }
        Config config = thaw.config();
        TableConfig table = config.select(tableNames).get(0);
        if (file != null) {
            // Read once for its faults alone, so that a bad file sends nothing.
            new TripFile(file, thaw.clock()).read(trip -> {});
        }
        try (Shutdown shutdown = new Shutdown();
                TripSink sink = open(config, table)) {
            TripFlow flow = new TripFlow(
                    sink,
                    rate == null && count == null && file == null ? Long.valueOf(60) : rate,
                    shutdown::isRequested,
                    thaw.clock());
            long limit = requireNonNullElse(count, Long.MAX_VALUE);
            if (file != null) {
                flow.load(new TripFile(file, thaw.clock()), limit);
            } else {
                flow.generate(
                        limit,
                        new SplittableRandom().nextLong(),
                        history == null ? number -> thaw.clock().instant() : flow.spread(limit, history));
            }
            if (json) {
                terminal().printJson(Map.of("sent", flow.sent(), "destination", sink.destination()));
            } else {
                out().println("Wrote " + Formats.count(flow.sent(), "trip") + " to " + sink.destination() + ".");
            }
        } catch (UnfitException e) {
            throw ThawException.misconfigured(
                    table.source() + " cannot take a trip: " + e.getMessage() + ". Name the trips table with --table.");
        }
        return 0;
    }

    private TripSink open(Config config, TableConfig table) {
        if (destination == Destination.KAFKA) {
            return new TripSink.ToKafka(config, environment(), table);
        }
        return file == null
                ? TripSink.ToSnowflake.inserting(environment(), table)
                : TripSink.ToSnowflake.merging(environment(), table);
    }
}
