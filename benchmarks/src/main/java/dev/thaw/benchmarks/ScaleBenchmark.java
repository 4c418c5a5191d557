package dev.thaw.benchmarks;

import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.type.Values;
import dev.thaw.producer.TableProducer;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.taxi.trips.TripGenerator;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** One whole migration with every role running, step by step, up to a verified cutover. It runs once. */
final class ScaleBenchmark {
    private static final Duration HEAP_SAMPLE = Duration.ofSeconds(10);

    private final Rig rig;
    private final Contest steps;
    private final Map<String, Long> liveHeapMegabytes = Collections.synchronizedMap(new LinkedHashMap<>());
    private volatile String step = "backfill";

    private ScaleBenchmark(Rig rig, long rows) {
        this.rig = rig;
        this.steps = new Contest(rig, rows);
    }

    static Map<String, Object> run(Rig rig, long rows) {
        History.fill(rig.snowflake, rows);
        return new ScaleBenchmark(rig, rows).migrate();
    }

    private Map<String, Object> migrate() {
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
        try (Trial trial = rig.trial()) {
            trial.start(RoleName.values());
            Future<?> sampling =
                    clock.scheduleWithFixedDelay(this::sampleHeap, 1, HEAP_SAMPLE.toSeconds(), TimeUnit.SECONDS);
            time("backfill", trial::awaitSnapshot);
            time("firstProof", trial::awaitOpenGate);
            long readPerCheckpoint = readPerCheckpoint(trial);

            long before = trial.storedRows();
            long updated = rig.snowflake.execute(
                    "UPDATE " + Rig.TRIPS + " SET TIP_AMOUNT = TIP_AMOUNT + 1 WHERE DROPOFF_DATETIME < '"
                            + Values.text(History.at(0.1)) + "'::TIMESTAMP_NTZ");
            time("update", () -> {
                Rig.await(() -> trial.storedRows() >= before + updated);
                awaitProofOfNow(trial);
            });
            time("cutover", trial::cutOver);
            sampling.cancel(false);

            long stored = new TargetTable(rig.clickhouse, trial.table).count();
            Rig.require(
                    stored == rig.snowflake.one("SELECT COUNT(*) FROM " + Rig.TRIPS, row -> row.getLong(1)),
                    "ClickHouse has " + stored + " rows");
            Map<String, Object> figures = steps.figures();
            figures.put("updatedRows", updated);
            figures.put("clickhouseRowsReadPerCheckpoint", readPerCheckpoint);
            figures.put(
                    "monitorStateBytes",
                    VersionedJson.write(trial.context.evidence(trial.table).ledger()).length);
            figures.put("liveHeapMegabytes", liveHeapMegabytes);
            return figures;
        } finally {
            clock.shutdownNow();
        }
    }

    private void time(String name, Runnable work) {
        step = name;
        steps.time(name, work);
    }

    private void sampleHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        // As the collection left it. A moment later the heap also holds what the roles have allocated since.
        long megabytes = ManagementFactory.getMemoryPoolMXBeans().stream()
                        .map(MemoryPoolMXBean::getCollectionUsage)
                        .filter(Objects::nonNull)
                        .mapToLong(MemoryUsage::getUsed)
                        .sum()
                >> 20;
        liveHeapMegabytes.merge(step, megabytes, Math::max);
        System.err.println(step + ": live heap " + megabytes + " MB");
    }

    /** The most that one parity check read in ClickHouse while trips were added to the end of the history, one a second. */
    private long readPerCheckpoint(Trial trial) {
        Instant since = rig.clickhouse.now();
        try (TableProducer producer = trial.producer()) {
            TripGenerator trips = new TripGenerator(1);
            for (int second = 0; second < 25; second++) {
                Waiting.result(producer.upsert(trips.writtenAt(History.at(1).plusSeconds(second))));
                Waiting.sleep(Duration.ofSeconds(1));
            }
        }
        awaitProofOfNow(trial);
        rig.clickhouse.execute("SYSTEM FLUSH LOGS");
        return rig.clickhouse.one("""
                SELECT max(read_rows) FROM system.query_log
                WHERE log_comment LIKE '%%:parity-monitor' AND query LIKE '%%halfMD5%%' AND toUnixTimestamp(query_start_time) > %s""".formatted(since.getEpochSecond())).asLong();
    }

    private static void awaitProofOfNow(Trial trial) {
        Instant now = trial.context.clock().instant().plusSeconds(1);
        Rig.await(() -> Optional.ofNullable(Ledger.of(trial.migration.verdicts(), trial.table.target())
                        .proof())
                .filter(proof -> proof.checkpoint().time().isAfter(now))
                .isPresent());
        trial.awaitOpenGate();
    }
}
