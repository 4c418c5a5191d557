package dev.thaw.sink.clickhouse;

import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Row;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.wire.SchemaLookup;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/** The real ClickHouse sink on services in memory. Each run starts with nothing in memory. */
final class SimulatedSink {
    static final Duration MAX_LAG = Duration.ofSeconds(4);

    Duration insertInterval = Duration.ofMillis(200);

    int batchRows = 400_000;

    /** What the registry has besides the table's own schema. */
    SchemaLookup registry = id -> Optional.empty();

    private final SimulatedMigration it;

    SimulatedSink(SimulatedMigration it) {
        this.it = it;
    }

    /** Stores these rows as the bridge's first checkpoint. */
    void migrate(Row... rows) {
        it.ship(rows);
        catchUp();
        it.moveTo(Phase.DUAL_WRITE);
    }

    /** Runs until all that Kafka has is stored and swept. */
    void catchUp() {
        runUntil(this::hasCaughtUp);
    }

    boolean hasCaughtUp() {
        return progress()
                .settled()
                .reached(
                        it.logEnd(),
                        it.control().authority().underWay() ? it.bridge().backlogEnd() : 0);
    }

    /** @param eachStep what others do meanwhile */
    void runFor(Duration duration, Runnable eachStep) {
        Instant end = it.world.instant().plus(duration);
        runUntil(() -> {
            eachStep.run();
            return it.world.instant().isAfter(end);
        });
    }

    ClickHouseSink newProcess() {
        return new ClickHouseSink(
                it.connect(registry),
                new Environment(Map.of()),
                new ClickHouseSink.Settings(MAX_LAG, insertInterval, 1, 1, batchRows));
    }

    void runUntil(BooleanSupplier condition) {
        runUntil(newProcess(), condition);
    }

    void runUntil(ClickHouseSink sink, BooleanSupplier condition) {
        if (!it.control().authority().fillsClickHouse()) {
            sink.run(it.leaseUntil(condition), it.control());
            return;
        }
        try (SweeperThread sweeper = new SweeperThread();
                FencedWriter writer = it.migration.fence(it.table, RoleName.SINK_CLICKHOUSE)) {
            Lease lease = it.leaseUntil(() -> {
                sweeper.changeOver();
                return condition.getAsBoolean();
            });
            sink.run(
                    lease,
                    it.control(),
                    writer,
                    it.clickhouse,
                    it.clickhouse,
                    new ClickHouseSink.Threads(Runnable::run, sweeper));
        }
    }

    ClickHouseProgress progress() {
        return it.progress.get(ProgressStore.CLICKHOUSE).orElse(ClickHouseProgress.start(it.table.partitions()));
    }

    /** Runs only while the sink's thread waits, so that a test goes the same way each time. */
    private static final class SweeperThread implements Executor, AutoCloseable {
        private final Thread sink = Thread.currentThread();
        private final Semaphore sinkMayRun = new Semaphore(0);
        private final Semaphore sweeperMayRun = new Semaphore(0);
        private boolean running;

        @Override
        public void execute(Runnable sweep) {
            running = true;
            Waiting.daemon("sweeper").execute(() -> {
                sweeperMayRun.acquireUninterruptibly();
                sweep.run();
                running = false;
                sinkMayRun.release();
            });
        }

        /** Lets the other thread take a step. */
        void changeOver() {
            if (running) {
                boolean isSink = Thread.currentThread() == sink;
                (isSink ? sweeperMayRun : sinkMayRun).release();
                (isSink ? sinkMayRun : sweeperMayRun).acquireUninterruptibly();
            }
        }

        @Override
        public void close() {
            while (running) {
                changeOver();
            }
        }
    }
}
