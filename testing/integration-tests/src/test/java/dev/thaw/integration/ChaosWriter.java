package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.thaw.producer.TableProducer;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The chaos test's producer and judge. Orders with an id from 0 up are written once. Those below are written, moved and
 * deleted again and again. It keeps its own list of what Kafka acknowledged.
 */
final class ChaosWriter implements AutoCloseable {
    private static final int HOT_KEYS = 50;

    private final TableProducer producer;
    private final Random random;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final Map<Long, Map<String, Object>> hot = new TreeMap<>();
    private final BitSet acknowledged = new BitSet();
    private final AtomicLong failed = new AtomicLong();
    private final Future<?> sending;
    private volatile long allowed;
    private volatile long next;

    ChaosWriter(TableProducer producer, int history, long seed, int perTick) {
        this.producer = producer;
        this.random = new Random(seed);
        acknowledged.set(0, history);
        next = history;
        allowed = history;
        sending = clock.scheduleWithFixedDelay(() -> tick(perTick), 0, 100, TimeUnit.MILLISECONDS);
    }

    /** Lets it write so many more orders. With merges stopped, a steady trickle would make too many parts. */
    void allow(long more) {
        allowed += more;
    }

    private void tick(int orders) {
        for (int i = 0; i < orders && next < allowed; i++) {
            int id = (int) next++;
            producer.upsert(Scenario.order(id, "new")).whenComplete((sent, failure) -> acknowledge(id, failure));
            if (id % 20 == 0) {
                changeHotKey("v" + id).whenComplete((sent, failure) -> failed.addAndGet(failure == null ? 0 : 1));
            }
        }
    }

    private synchronized void acknowledge(int id, Throwable failure) {
        acknowledged.set(id, failure == null);
        failed.addAndGet(failure == null ? 0 : 1);
    }

    private CompletableFuture<?> changeHotKey(String note) {
        long id = -1 - random.nextInt(HOT_KEYS);
        Map<String, Object> row =
                Scenario.order(id, Instant.parse("2023-06-01T00:00:00Z").plusSeconds(60L * random.nextInt(3)), note);
        Map<String, Object> old = hot.put(id, row);
        if (old != null && random.nextInt(5) == 0) {
            hot.remove(id);
            return producer.delete(random.nextBoolean() ? old : row);
        }
        // Half of the time it is careless, and names the wrong old row or none.
        return old == null || random.nextBoolean() ? producer.upsert(row) : producer.update(old, row);
    }

    /** Waits until all that was allowed is acknowledged. */
    void finish() {
        await().atMost(Duration.ofMinutes(10)).until(() -> next == allowed || sending.isDone());
        // The tick under way may still have its last sends to make.
        CompletableFuture.runAsync(() -> {}, clock).join();
        assertThat(sending).as("a send threw").isNotDone();
        producer.flush();
        assertThat(failed).as("failed sends").hasValue(0);
    }

    /** The count, the distinct count and the sum of the ids that were written once. */
    synchronized String writtenOnce() {
        return acknowledged.cardinality() + "\t" + acknowledged.cardinality() + "\t"
                + acknowledged.stream().asLongStream().sum();
    }

    /** The id and note of each hot key that is there now. */
    String hotRows() {
        return hot.values().stream()
                .map(row -> row.get("ID") + "\t" + row.get("NOTE"))
                .collect(joining("\n"));
    }

    @Override
    public void close() {
        clock.shutdown();
        await().atMost(Duration.ofMinutes(3)).until(clock::isTerminated);
    }
}
