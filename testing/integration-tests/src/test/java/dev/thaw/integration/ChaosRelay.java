package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildProgress.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * The chaos test's table that the relay feeds, {@code $S.EVENTS}, and that is rebuilt again and again. Ids from 0 up are written
 * once, and a view counts them. Those below are moved and deleted. Its own list of those writes is the judge.
 */
final class ChaosRelay {
    private static final int HOT_KEYS = 30;
    private static final List<String> SORTINGS = List.of("SEEN", "KIND");

    private final Scenario it;
    private final UsersTopic topic;
    private final Random random;
    private final Map<Integer, String> hot = new TreeMap<>();
    private final List<CompletableFuture<?>> sends = new ArrayList<>();
    private int next;
    private int rebuilds;

    ChaosRelay(Scenario it, long seed) {
        this.it = it;
        this.topic = new UsersTopic(it);
        this.random = new Random(seed);
        it.snowflake("CREATE TABLE $S.EVENTS (ID NUMBER(18,0) NOT NULL, SEEN DATE NOT NULL, KIND VARCHAR NOT NULL)");
    }

    String config() {
        return "{source: $S.EVENTS, target: $C.events, key: [ID], time: SEEN, orderBy: [%s], topic: {name: %s, format: debezium, start: earliest}}"
                .formatted(SORTINGS.get(rebuilds % 2), topic.name);
    }

    void countInserts() {
        it.clickhouse("""
    CREATE TABLE $C.relayed (n UInt64) ENGINE = SummingMergeTree ORDER BY () SETTINGS non_replicated_deduplication_window = 1000;
    CREATE MATERIALIZED VIEW $C.relay_counter TO $C.relayed AS SELECT countIf(id >= 0 AND _version > 0 AND NOT _deleted) AS n FROM $C.events""");
    }

    /** Leaves records on their way, for the next fault to meet. */
    void write() {
        IntStream.range(0, 300).forEach(n -> sendTwo());
    }

    private synchronized CompletableFuture<RecordMetadata> sendTwo() {
        send(next++, "c", "after", "new");
        int id = -1 - random.nextInt(HOT_KEYS);
        if (random.nextInt(4) == 0) {
            hot.remove(id);
            return send(id, "d", "before", "wrong");
        }
        hot.put(id, "kind " + random.nextInt(3));
        return send(id, "u", "after", hot.get(id));
    }

    private CompletableFuture<RecordMetadata> send(int id, String operation, String part, String kind) {
        CompletableFuture<RecordMetadata> sent = topic.send(
                Math.floorMod(id, UsersTopic.PARTITIONS),
                "{\"op\": \"%s\", \"%s\": {\"id\": %s, \"seen\": %s, \"kind\": \"%s\"}}"
                        .formatted(operation, part, id, random.nextInt(3), kind));
        sends.add(sent);
        return sent;
    }

    /** Kills one run once it has reached a stage, or when it has ended, and lets the next meet a fault. */
    void rebuild(Stage killedAt, Runnable reconfigure, Runnable fault) {
        rebuilds++;
        reconfigure.run();
        try (Load load = new Load(n -> sendTwo())) {
            ProgressStore store = it.context().migration().progress(table());
            try (ThawProcess first = new ThawProcess(it, "rebuild", "--yes", "--wait", "10m", "--table", "events")) {
                ChaosTest.patiently()
                        .pollInterval(Duration.ofMillis(20))
                        .until(() -> !first.isAlive()
                                || store.get(ProgressStore.REBUILD)
                                        .filter(now -> now.stage() != Stage.OVER
                                                && now.stage().compareTo(killedAt) >= 0)
                                        .isPresent());
            }
            CompletableFuture<Result> second = CompletableFuture.supplyAsync(this::rebuild);
            fault.run();
            if (second.join().code() != 0) {
                ChaosTest.patiently().untilAsserted(() -> rebuild().exits(0));
            }
            load.stop();
        }
        assertThat(table().identityColumns().get(0).sourceName()).isEqualTo(SORTINGS.get(rebuilds % 2));
        judge();
    }

    private Result rebuild() {
        return it.thaw("rebuild", "--yes", "--wait", "10m", "--table", "events");
    }

    private Table table() {
        return it.context().tables(List.of("events")).get(0);
    }

    void judge() {
        sends.forEach(CompletableFuture::join);
        ChaosTest.patiently().untilAsserted(() -> {
            assertThat(
                            it.clickhouse(
                                    "SELECT count(), uniqExact(id), (SELECT sum(n) FROM $C.relayed) FROM $C.events FINAL WHERE id >= 0"))
                    .isEqualTo("%1$s\t%1$s\t%1$s".formatted(next));
            assertThat(it.clickhouse("SELECT id, kind FROM $C.events_current WHERE id < 0 ORDER BY id"))
                    .isEqualTo(hot.entrySet().stream()
                            .map(row -> row.getKey() + "\t" + row.getValue())
                            .collect(joining("\n")));
        });
        assertThat(it.context().status(table()).counts().deadLetters()).isZero();
    }
}
