package dev.thaw.benchmarks;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.operations.Context;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Gate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Many small tables in one fresh {@code thaw run}. A fifth of them have producers, and the others are mirrored. */
final class TablesBenchmark {
    private static final Duration BUSY = Duration.ofSeconds(60);
    private static final Duration IDLE = Duration.ofSeconds(40);

    private final Rig rig;
    private final int count;
    private final Map<String, Object> figures = new LinkedHashMap<>();
    private long threads;
    private long sockets;

    private TablesBenchmark(Rig rig, int count) {
        this.rig = rig;
        this.count = count;
    }

    static Map<String, Object> run(Rig rig, int count) {
        TablesBenchmark benchmark = new TablesBenchmark(rig, count);
        benchmark.run();
        return benchmark.figures;
    }

    private void run() {
        Path config = prepare();
        note("tables", count);
        time("initSeconds", () -> Rig.require(new RunProcess(rig, config, "init").awaitExit() == 0, "init failed"));
        try (Context context = Context.open(config, rig.environment, line -> {});
                RunProcess thaw = new RunProcess(rig, config, "run")) {
            time("secondsUntilAllEqual", () -> awaitEqual(context, thaw));
            time("secondsUntilEqualAgain", produce(context, thaw));
            note("mostThreads", threads);
            note("mostSockets", sockets);
            // Merges of the last inserts make work for a while, and an idle table keeps its lane for a minute.
            watch(thaw, IDLE.multipliedBy(2));
            Duration before = thaw.cpu();
            watch(thaw, IDLE);
            note("idleShareOfACore", thaw.cpu().minus(before).toMillis() / (double) IDLE.toMillis());
            note("idleThreads", thaw.threads());
            note("idleSockets", thaw.sockets());
            time(
                    "statusSeconds",
                    () -> Rig.require(new RunProcess(rig, config, "status").awaitExit() == 0, "status failed"));
            note("equalAfterIdling", equal(context));
            String mirror =
                    context.topics(context.table(context.config().tables().get(count - 1)))
                                    .prefix() + ".";
            note(
                    "partitionsOfAMirror",
                    Waiting.result(context.kafka().admin().listTopics().names()).stream()
                            .filter(topic -> topic.startsWith(mirror))
                            .mapToInt(topic -> new SourceTopic(context.kafka(), topic)
                                    .ends()
                                    .size())
                            .sum());
        }
    }

    private Path prepare() {
        StringBuilder yaml =
                new StringBuilder("name: many\ngate: {stableFor: 0s, quietFor: 0s}\nhttp: {port: 0}\ntables:\n");
        for (int n = 0; n < count; n++) {
            rig.snowflake.execute(
                    "CREATE TABLE NYC_TAXI_DB.RAW.T%s CHANGE_TRACKING = TRUE AS SELECT SEQ4()::NUMBER(18,0) AS ID, 'old'::VARCHAR(20) AS NOTE FROM TABLE(GENERATOR(ROWCOUNT => 100))"
                            .formatted(n));
            yaml.append("  - {source: NYC_TAXI_DB.RAW.T%1$s, target: default.t%1$s, key: [ID], writers: %2$s}\n"
                    .formatted(n, n < count / 5 ? "kafka" : "snowflake"));
        }
        return Rig.unchecked(() -> Files.writeString(rig.directory.resolve("many.yaml"), yaml));
    }

    /** Writes a row a second to each table that has producers, and returns the wait until all of those are proven. */
    private Runnable produce(Context context, RunProcess thaw) {
        List<TableControl> written = context.controlLog().tables(Duration.ZERO).values().stream()
                .filter(control -> control.authority().hasProducers())
                .toList();
        Duration lag = Duration.ZERO;
        List<Future<?>> sends = new ArrayList<>();
        long fewestEqual = count;
        for (long second = 0; second < BUSY.toSeconds(); second++) {
            for (TableControl control : written) {
                Row row = Row.of(100 + second, "new");
                Table table = control.table();
                sends.add(context.kafka()
                        .send(new ProducerRecord<>(
                                context.topics(table).dual(),
                                table.partitionOf(table.identityOf(row)),
                                null,
                                new ChangeEncoder(table, control.defined().schemaId()).encode(new Change(null, row)))));
            }
            watch(thaw, Duration.ofSeconds(1));
            if (second % 5 == 4) {
                Survey survey = context.migration().survey(Duration.ZERO);
                for (TableControl control : written) {
                    Evidence evidence = Evidence.gather(survey, control.target());
                    lag = Collections.max(List.of(lag, evidence.ledger().lag(evidence.now())));
                }
                fewestEqual = Math.min(fewestEqual, equal(context));
            }
        }
        sends.forEach(Waiting::result);
        note("highestParityLagSeconds", lag.toSeconds());
        note("fewestEqualWhileWritten", fewestEqual);
        return () -> {
            awaitEqual(context, thaw);
            long rows = rig.clickhouse
                    .one("SELECT count() FROM merge('default', '^t[0-9]+$')")
                    .asLong();
            Rig.require(rows == 100L * count + written.size() * BUSY.toSeconds(), "ClickHouse has " + rows + " rows");
        };
    }

    private void awaitEqual(Context context, RunProcess thaw) {
        for (long equal = 0;
                equal < count || !isAllProven(context);
                System.err.println(equal + " equal, " + thaw.threads() + " threads, " + thaw.sockets()
                        + " sockets, CPU " + rig.cpu())) {
            watch(thaw, Duration.ofSeconds(5));
            equal = equal(context);
        }
    }

    private static long equal(Context context) {
        Survey survey = context.migration().survey(Duration.ZERO);
        return survey.tables().keySet().stream()
                .filter(target -> context.gate(Evidence.gather(survey, target)).isMet(Gate.Name.EQUAL))
                .count();
    }

    private static boolean isAllProven(Context context) {
        Survey survey = context.migration().survey(Duration.ZERO);
        return survey.tables().values().stream()
                .allMatch(control -> Optional.ofNullable(Evidence.gather(survey, control.target())
                                .ledger()
                                .proof())
                        .filter(proof -> proof.checkedTo().reached(survey.logEnd(control.table())))
                        .isPresent());
    }

    private void watch(RunProcess thaw, Duration duration) {
        Waiting.until(duration, () -> {
            threads = Math.max(threads, thaw.threads());
            sockets = Math.max(sockets, thaw.sockets());
            Waiting.sleep(Duration.ofMillis(200));
            return false;
        });
    }

    private void time(String figure, Runnable work) {
        long start = System.nanoTime();
        work.run();
        note(figure, Math.round((System.nanoTime() - start) / 1e8) / 10.0);
    }

    private void note(String figure, Object value) {
        figures.put(figure, value);
        System.err.println(figure + ": " + value);
    }
}
