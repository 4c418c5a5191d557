package dev.thaw.cli;

import static dev.thaw.cli.Scenario.eventually;

import dev.thaw.core.control.Phase;
import dev.thaw.core.log.Positions;
import dev.thaw.core.parity.Ledger;
import dev.thaw.producer.TableProducer;
import dev.thaw.producer.trips.TripGenerator;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Test;

/**
 * Measures the time from a write being due until a reader of the monitor's verdicts sees it proven equal. It reports
 * and does not judge, and its name keeps it out of {@code mvn verify}. See docs/monitoring.md.
 */
class ParityLagBenchmark extends ScenarioTest {
    private static final int PER_SECOND = 1_000;
    private static final int WARM_UP_WRITES = 30 * PER_SECOND;
    private static final int WRITES = WARM_UP_WRITES + 120 * PER_SECOND;

    /** How far the log was proven equal, and when that was seen. */
    private record Sight(long nanos, Positions proven) {}

    @Test
    void measure() throws IOException {
        it.taxi();
        // Every setting but the interval is at its default.
        Files.writeString(
                it.configFile, Files.readString(it.configFile).replaceAll("(?m)^(settle|partitions|kafka):.*", ""));
        it.thaw("produce", "--to", "snowflake", "--count", "100000", "--history", "1460d")
                .exits(0);
        it.init().closeLater(new ThawProcess(it, "run"));
        it.awaitPhase(Phase.DUAL_WRITE).awaitOpenGate();

        TableProducer producer = it.producer();
        long start = System.nanoTime();
        CompletableFuture<List<RecordMetadata>> sending = CompletableFuture.supplyAsync(() -> send(producer, start));
        List<Sight> sights = watch(sending);

        List<RecordMetadata> sent = sending.join();
        double[] seconds = IntStream.range(WARM_UP_WRITES, WRITES)
                .mapToDouble(i -> (provenAt(sent.get(i), sights) - due(start, i)) / 1e9)
                .sorted()
                .toArray();
        System.out.printf(
                Locale.ROOT,
                "%,d writes at %,d a second were proven equal after: median %.1f s, p99 %.1f s, longest %.1f s"
                        + " (%d cores, load average %.1f)%n",
                seconds.length,
                PER_SECOND,
                seconds[seconds.length / 2],
                seconds[seconds.length * 99 / 100],
                seconds[seconds.length - 1],
                Runtime.getRuntime().availableProcessors(),
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    /** A write is timed from its place in the schedule, so that a stalled sender cannot flatter the result. */
    private static long due(long start, int write) {
        return start + write * Duration.ofSeconds(1).toNanos() / PER_SECOND;
    }

    private static List<RecordMetadata> send(TableProducer producer, long start) {
        TripGenerator trips = new TripGenerator(1);
        List<CompletableFuture<RecordMetadata>> sends = new ArrayList<>();
        for (int i = 0; i < WRITES; i++) {
            LockSupport.parkNanos(due(start, i) - System.nanoTime());
            sends.add(producer.upsert(trips.writtenAt(Instant.now())));
        }
        return sends.stream().map(CompletableFuture::join).toList();
    }

    private List<Sight> watch(CompletableFuture<List<RecordMetadata>> sending) {
        List<Sight> sights = new ArrayList<>();
        eventually()
                .atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofMillis(100))
                .until(() -> {
                    Ledger ledger = it.context().migration().ledger(it.table()).orElseThrow();
                    if (ledger.differentMinutes() > 0) {
                        throw new IllegalStateException("The warehouses differ: " + ledger.different());
                    }
                    Positions proven = ledger.proof().checkedTo();
                    sights.add(new Sight(System.nanoTime(), proven));
                    return sending.isDone() && sending.join().stream().allMatch(write -> covers(proven, write));
                });
        return sights;
    }

    private static long provenAt(RecordMetadata write, List<Sight> sights) {
        return sights.stream()
                .filter(sight -> covers(sight.proven, write))
                .findFirst()
                .orElseThrow()
                .nanos;
    }

    private static boolean covers(Positions proven, RecordMetadata write) {
        return proven.at(write.partition()) > write.offset();
    }
}
