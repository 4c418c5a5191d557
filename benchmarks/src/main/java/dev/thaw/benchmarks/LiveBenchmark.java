package dev.thaw.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.version.Positions;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.cutover.Cutover;
import dev.thaw.operations.verify.Verification;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A steady producer with every role running: how soon its rows are in ClickHouse, and what a cutover costs it. */
final class LiveBenchmark {
    private static final int RUNS = 3;
    private static final int SECONDS = 30;
    private static final int WARM_UP_SECONDS = 10;

    private LiveBenchmark() {}

    private record Run(long p50, long p99, long longestSendAtCutover) {}

    static Map<String, Object> run(Rig rig, @Nullable Long rows) {
        Map<Integer, List<Run>> runs = new TreeMap<>();
        for (int i = 0; i < RUNS; i++) {
            for (int rate : List.of(1_000, 20_000)) {
                Run run = once(rig, rate, rows == null ? SECONDS * rate : Math.toIntExact(rows));
                System.err.println(rate + " rows/s: " + run);
                runs.computeIfAbsent(rate, key -> new ArrayList<>()).add(run);
            }
        }
        Map<String, Object> figures = new LinkedHashMap<>();
        runs.forEach((rate, all) -> figures.put(
                rate.toString(),
                new TreeMap<>(Map.of(
                        "visibleP50Millis", median(all, Run::p50),
                        "visibleP99Millis", median(all, Run::p99),
                        "longestSendAtCutoverMillis", median(all, Run::longestSendAtCutover)))));
        return figures;
    }

    private static long median(List<Run> runs, ToLongFunction<Run> figure) {
        return runs.stream().mapToLong(figure).sorted().toArray()[runs.size() / 2];
    }

    private static Run once(Rig rig, int rate, int rows) {
        rig.snowflake.execute("TRUNCATE TABLE " + Rig.TRIPS);
        try (Trial trial = rig.trial();
                TableProducer producer = trial.producer()) {
            trial.start(RoleName.values());
            trial.awaitOpenGate();
            SteadyLoad load = new SteadyLoad(producer, rate);
            load.send(WARM_UP_SECONDS * rate, () -> false);
            List<SteadyLoad.Send> measured = load.send(rows, () -> false);

            // Forced, since a stand-in that falls behind would hold the gate shut. The flip itself is the same.
            CompletableFuture<?> cutover = CompletableFuture.runAsync(
                    () -> new Cutover(trial.context, TableResults.of(List.of(trial.table)), null, "benchmark")
                            .run()
                            .orElseThrow(),
                    task -> new Thread(task).start());
            List<SteadyLoad.Send> flipping =
                    load.send(60 * rate, () -> producer.topic().endsWith(".main"));
            List<SteadyLoad.Send> flipped = load.send(rate, () -> false);
            cutover.join();
            Rig.require(producer.topic().endsWith(".main"), "The producer did not flip");
            Verification verified = trial.verify();
            Rig.require(verified.equal() && verified.rows() == load.sent(), verified.summary());

            long[] delays = untilStored(trial, measured);
            rig.clickhouse.execute("DROP TABLE " + trial.table.target());
            return new Run(
                    delays[delays.length / 2],
                    delays[delays.length * 99 / 100],
                    Stream.concat(flipping.stream(), flipped.stream())
                            .mapToLong(send -> send.acknowledged().join().atMillis() - send.dueMillis())
                            .max()
                            .orElseThrow());
        }
    }

    /** A row is visible by the time that the sink posts progress past it, which it does once its insert has returned. */
    private static long[] untilStored(Trial trial, List<SteadyLoad.Send> sends) {
        List<NavigableMap<Long, Long>> storedAt = Stream.<NavigableMap<Long, Long>>generate(TreeMap::new)
                .limit(trial.table.partitions())
                .toList();
        String topic = trial.migration.topics(trial.table).state();
        try (TopicReader reader = trial.migration.broker().reader()) {
            reader.read(topic, 0, reader.end(topic), record -> {
                if (new String(record.key(), UTF_8).equals(ProgressStore.CLICKHOUSE.key())) {
                    Positions applied = VersionedJson.read(record.value(), ClickHouseProgress.class)
                            .applied()
                            .live();
                    IntStream.range(0, storedAt.size())
                            .forEach(partition ->
                                    storedAt.get(partition).putIfAbsent(applied.at(partition), record.timestamp()));
                }
            });
        }
        return sends.stream()
                .mapToLong(send -> {
                    SteadyLoad.Acknowledgement where = send.acknowledged().join();
                    return storedAt.get(where.partition())
                                    .higherEntry(where.offset())
                                    .getValue()
                            - send.dueMillis();
                })
                .sorted()
                .toArray();
    }
}
