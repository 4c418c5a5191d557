package dev.thaw.taxi;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.cutover.Cutover;
import dev.thaw.operations.init.Setup;
import dev.thaw.operations.init.UnfitTarget;
import dev.thaw.operations.run.Roles;
import dev.thaw.operations.verify.Repairs;
import dev.thaw.operations.verify.Verification;
import dev.thaw.queries.compare.Report;
import dev.thaw.queries.compare.ReportText;
import dev.thaw.queries.compare.Suite;
import dev.thaw.queries.compare.SuiteRunner;
import dev.thaw.queries.compare.Verdict;
import dev.thaw.queries.sql.SqlRunner;
import dev.thaw.queries.sql.SqlRunner.Warehouse;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.SnowflakeSql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The story of the taxi migration, told with the code behind the commands. It fails if any step does not go as told. */
public final class Demo implements AutoCloseable {
    private static final Duration HISTORY = Duration.ofDays(4 * 365);
    private static final long PER_MINUTE = 6_000;
    private static final Duration WAIT = Duration.ofHours(1);

    private final Environment environment;
    private final Narrator narrator;
    private final Config config;
    private final TableConfig trips;
    private final Context context;
    private final List<Writer> writers = new ArrayList<>();
    private @Nullable Roles roles;

    /** A trip producer on a thread of its own. */
    private final class Writer {
        private final AtomicBoolean stopped = new AtomicBoolean();
        private final TripSink sink;
        private final TripFlow flow;
        private final CompletableFuture<Void> done;

        Writer(TripSink sink, @Nullable Long perMinute, Consumer<TripFlow> work) {
            this.sink = sink;
            this.flow = new TripFlow(sink, perMinute, stopped::get, context.clock());
            this.done = CompletableFuture.runAsync(
                    () -> {
                        try (sink) {
                            work.accept(flow);
                        }
                    },
                    task -> new Thread(task).start());
        }

        long stop() {
            stopped.set(true);
            Waiting.result(done);
            return flow.sent();
        }
    }

    public Demo(Environment environment, Narrator narrator) {
        this.environment = environment;
        this.narrator = narrator;
        this.context = Context.open(example("thaw.yaml"), environment, narrator::say);
        this.config = context.config();
        this.trips = config.tables().get(0);
    }

    public static Path example(String name) {
        return Path.of(System.getProperty("thaw.home", "."), "examples", "nyc-taxi", name);
    }

    public void tell(long rows) {
        Writer oldWriter = history(rows);
        Table table = backfill();
        analytics();

        narrator.chapter("The writer moves to Kafka, which feeds both warehouses");
        Writer producer = live(new TripSink.ToKafka(config, environment, trips));
        narrator.say("The old writer stops after " + Formats.count(oldWriter.stop(), "trip")
                + ", and the bridge brings those over.");
        narrator.say("New trips go to " + producer.sink.destination() + ".");

        narrator.chapter("The monitor compares the warehouses minute by minute");
        awaitGate(table);

        damage(table);
        reports();

        narrator.chapter("Cutover, while the producer keeps sending");
        new Cutover(context, TableResults.of(List.of(table)), WAIT, null)
                .run()
                .orElseThrow()
                .forEach(outcome -> narrator.say(outcome.summary()));
        String main = context.topics(table).main();
        narrator.follow(
                () -> "The producer sends to " + producer.sink.destination() + ".",
                () -> producer.sink.destination().equals(main));

        narrator.chapter("The final counts");
        counts(table, writers.stream().mapToLong(Writer::stop).sum());
    }

    private Writer history(long rows) {
        narrator.chapter("Snowflake has four years of trips, and an old writer is still inserting");
        SqlRunner.run(environment, Warehouse.SNOWFLAKE, SqlRunner.read(example("snowflake.sql")), line -> {});
        Writer history = new Writer(
                TripSink.ToSnowflake.inserting(environment, trips),
                null,
                flow -> flow.generate(rows, 0, flow.spread(rows, HISTORY)));
        writers.add(history);
        narrator.follow(() -> bar(history.flow.sent(), rows), history.done::isDone);
        history.stop();
        return live(TripSink.ToSnowflake.inserting(environment, trips));
    }

    private Writer live(TripSink sink) {
        long seed = writers.size();
        Writer writer = new Writer(
                sink,
                PER_MINUTE,
                flow -> flow.generate(
                        Long.MAX_VALUE, seed, number -> context.clock().instant()));
        writers.add(writer);
        return writer;
    }

    private Table backfill() {
        narrator.chapter("Backfill: thaw init, then thaw run");
        try (Setup setup = new Setup(context)) {
            setup.applyEach(config.tables(), UnfitTarget.REFUSE).orElseThrow().forEach(narrator::say);
        }
        List<Table> tables = context.tables(List.of());
        roles = new Roles(context, EnumSet.allOf(RoleName.class), tables);
        narrator.say("Watch it live at " + roles.address());
        Table table = tables.get(0);
        narrator.follow(
                () -> Optional.ofNullable(context.status(table).work().backfill())
                        .map(backfill -> backfill.total() == 0 ? "Taking a snapshot." : backfill.withBar())
                        .orElseGet(() -> {
                            long shipped = context.evidence(table).bridge().shippedRows();
                            return bar(shipped, shipped);
                        }),
                () -> context.control(table).phase() != Phase.BACKFILL);
        narrator.follow(
                () -> "The dimensions are mirrored too, and their writers stay on Snowflake.",
                () -> tables.stream().allMatch(each -> context.control(each).phase() != Phase.BACKFILL));
        return table;
    }

    private void analytics() {
        narrator.chapter("The analytics layer goes into ClickHouse, and keeps itself fresh");
        query(Warehouse.CLICKHOUSE, SqlRunner.read(example("analytics.sql")));
        long facts = Long.parseLong(query(Warehouse.CLICKHOUSE, "SELECT count() FROM analytics.fact_trips"));
        narrator.say("analytics.fact_trips has " + Formats.count(facts, "trip") + ".");
    }

    private void reports() {
        narrator.chapter("The reports give the same answers: thaw compare");
        try (SuiteRunner runner =
                new SuiteRunner(new Suite(example("compare.yaml"), environment), environment, "demo")) {
            Report report = runner.compare(line -> {});
            report.checks()
                    .forEach(outcome -> narrator.say(
                            "%-10s %-42s %s".formatted(outcome.layer(), outcome.label(), outcome.verdict())));
            narrator.say(report.summary());
            // With very few rows, the last 30 days may have no trip.
            expect(
                    report.checks().stream()
                            .allMatch(outcome -> outcome.exitCode() == 0 || outcome.verdict() == Verdict.EMPTY),
                    "the reports do not agree: " + ReportText.inBrief(report));
        }
    }

    private void awaitGate(Table table) {
        narrator.follow(
                () -> context.status(table).gate().reasons().stream()
                        .findFirst()
                        .map(reason -> "Gate closed. " + reason)
                        .orElse("The gate is open."),
                () -> context.status(table).gate().open());
    }

    private void damage(Table table) {
        narrator.chapter("Someone changes one fare in ClickHouse by a cent");
        String trip = query(Warehouse.CLICKHOUSE, "SELECT min(trip_id) FROM trips_raw");
        query(
                Warehouse.CLICKHOUSE,
                "ALTER TABLE trips_raw UPDATE fare_amount_usd = round(fare_amount_usd + 0.01, 2) WHERE trip_id = "
                        + ClickHouseSql.literal(trip) + " SETTINGS mutations_sync = 1");
        String refusal = refusal(table);
        narrator.say(refusal);
        expect(refusal.contains(trip), "the refusal does not name trip " + trip);

        narrator.chapter("Repair");
        Repairs.Outcome repair = Repairs.repair(context, table, context.upTo(WAIT));
        narrator.say("Shipped " + Formats.count(repair.shipped(), "row") + ". "
                + repair.after().summary());
        expect(repair.after().equal(), "the repair left a difference");
        awaitGate(table);
    }

    private String refusal(Table table) {
        try {
            new Cutover(context, TableResults.of(List.of(table)), null, null)
                    .run()
                    .orElseThrow();
            return "The cutover went through.";
        } catch (ThawException e) {
            return e.getMessage();
        }
    }

    private void counts(Table table, long written) {
        Verification verification = Verification.of(context, table, context.upTo(WAIT));
        long snowflake =
                Long.parseLong(query(Warehouse.SNOWFLAKE, "SELECT COUNT(*) FROM " + SnowflakeSql.name(table.source())));
        narrator.say("Written     %12s trips, with no failed send".formatted(Formats.number(written)));
        narrator.say("ClickHouse  %12s".formatted(Formats.number(verification.rows())));
        narrator.say("Snowflake   %12s, where it stopped at the cutover".formatted(Formats.number(snowflake)));
        narrator.say(verification.summary());
        expect(
                verification.equal() && verification.rows() == written,
                "ClickHouse does not hold exactly the trips that were written");
    }

    public void keepProducing() {
        live(new TripSink.ToKafka(config, environment, trips));
    }

    private String query(Warehouse warehouse, String sql) {
        StringBuilder result = new StringBuilder();
        SqlRunner.run(environment, warehouse, sql, result::append);
        return result.toString();
    }

    private static String bar(long done, long total) {
        return Formats.bar(done, total) + " " + Formats.number(done) + " of " + Formats.count(total, "row");
    }

    private static void expect(boolean asTold, String otherwise) {
        if (!asTold) {
            throw ThawException.refused("The demo went wrong: " + otherwise + ".");
        }
    }

    @Override
    public void close() {
        // A signal interrupts the story, and must not cut the closing short too.
        Thread.interrupted();
        writers.forEach(writer -> writer.stopped.set(true));
        Waiting.until(Duration.ofSeconds(10), () -> writers.stream().allMatch(writer -> writer.done.isDone()));
        if (roles != null) {
            roles.close();
        }
        context.close();
    }
}
