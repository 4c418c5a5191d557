package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.bridge.snapshot.SplitLoader;
import dev.thaw.bridge.source.ChangeStream;
import dev.thaw.bridge.source.SourceReader;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.simulated.SimulatedMigration;
import dev.thaw.simulated.SimulatedSession;
import dev.thaw.simulated.World;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** The real bridge on services in memory, beside a ClickHouse sink that keeps up. Each run starts with nothing in memory. */
final class SimulatedBridge {

    private static final int MAX_RUNS = 5;

    final SimulatedSplits splits;

    /** The table's phase each time that the readers were let in. */
    final List<Phase> viewOpenedIn = new ArrayList<>();

    private final SimulatedMigration it;
    private Bridge.Settings settings;
    private BooleanSupplier engineRuns = () -> true;

    SimulatedBridge(SimulatedMigration it) {
        this.it = it;
        this.splits = new SimulatedSplits(it.world, it.snowflake, it.clickhouse);
        backfillAt(0, 1_000_000);
    }

    /** Sets {@code backfillRate} and {@code splitRows}. The list of one hold has room for about ten changes. */
    void backfillAt(int rate, int splitRows) {
        settings = new Bridge.Settings(Duration.ofMillis(300), Duration.ofMillis(50), rate, splitRows, null, 2_000);
    }

    /** That of any instance's worker. */
    SplitLoader loader() {
        return splits.loader(it.migration, it.table, settings.backfillRate());
    }

    /** Puts these rows into Snowflake, and backfills them. */
    void migrate(Row... rows) {
        it.writeInSnowflake(rows);
        catchUp();
        it.moveTo(Phase.DUAL_WRITE);
    }

    /** Runs until a checkpoint covers all that has happened. Returns what was shipped, with a minus before the id of a tombstone. */
    List<String> catchUp() {
        long from = it.bridge().backlogEnd();
        // No checkpoint is taken close to a commit of the Snowflake sink, so this keeps one window from ending amid the
        // test's writes.
        it.world.pass(Duration.ofSeconds(1));
        Instant now = it.world.instant();
        runUntil(() -> {
            Checkpoint last = it.bridge().checkpoint();
            return last != null
                    && !last.time().isBefore(now)
                    && it.bridge().repaired() >= it.control().repairRequested();
        });
        return it.backlog(from).stream().map(this::text).toList();
    }

    private String text(Write write) {
        return write.row() != null
                ? it.text(write.row())
                : "-" + (it.table.hasKey() ? World.key(write.identity()) : it.text(write.ended()));
    }

    /** What an operator's repair ships. */
    List<String> repair() {
        it.migration.controlLog().requestRepair(it.table.target());
        return catchUp();
    }

    /** Runs until it has shipped some of a window's changes, and no further. */
    void stopWithinTheWindow() {
        it.world.pass(Duration.ofSeconds(1));
        runUntil(() -> it.bridge().window() != null);
    }

    /** Starts the bridge again whenever it ends by itself, as {@code thaw run} does. */
    void runUntil(BooleanSupplier condition) {
        for (int runs = 0; !condition.getAsBoolean(); runs++) {
            assertThat(runs).as("the runs that ended by themselves").isLessThan(MAX_RUNS);
            run(it.leaseUntil(() -> {
                it.storeInClickHouse();
                return condition.getAsBoolean();
            }));
        }
        it.storeInClickHouse();
    }

    private void run(Lease lease) {
        SimulatedSession session = it.snowflake.session(it.table);
        ChangeStream engine = (active, plan, consumer) -> {
            engineRuns = active;
            try (SourceReader reader = new SourceReader(session, plan, it.world::pass)) {
                while (active.getAsBoolean()) {
                    reader.next().ifPresent(consumer);
                }
            } finally {
                engineRuns = () -> true;
            }
        };
        try (FencedWriter writer = new Interruptible(it.migration.fence(it.table, RoleName.BRIDGE))) {
            new Bridge(it.migration, new Environment(Map.of()), table -> settings)
                    .run(
                            lease,
                            it.control(),
                            writer,
                            new Bridge.Sources(
                                    session,
                                    engine,
                                    session,
                                    it.clickhouse,
                                    null,
                                    loader(),
                                    () -> viewOpenedIn.add(it.control().phase())));
        } catch (CancellationException interrupted) {
            // The next run finds what was committed.
        }
    }

    /** Debezium's engine is stopped from another thread as soon as the run is over, which interrupts the step that is under way. */
    private final class Interruptible implements FencedWriter {
        private final FencedWriter writer;

        Interruptible(FencedWriter writer) {
            this.writer = writer;
        }

        @Override
        public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
            if (!engineRuns.getAsBoolean()) {
                throw new CancellationException();
            }
            return writer.send(record);
        }

        @Override
        public void commit() {
            writer.commit();
        }

        @Override
        public void abort() {
            writer.abort();
        }

        @Override
        public void close() {
            writer.close();
        }
    }
}
