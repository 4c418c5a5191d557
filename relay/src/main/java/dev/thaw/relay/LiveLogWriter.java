package dev.thaw.relay;

import dev.thaw.model.Stopwatch;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.log.LiveLogEnd;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.ruling.SchemaGrace;
import java.time.Duration;
import org.apache.kafka.common.IsolationLevel;

/** Writes the relay's batches to a table's live log. */
final class LiveLogWriter implements RelayOutput {
    private static final Duration FOR_FORWARDER = Duration.ofMillis(600);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration BETWEEN_FLIPS = Duration.ofSeconds(2);

    private final LiveLogEnd log;
    private final SchemaGrace grace;
    private final FencedWriter writer;
    private final Stopwatch sinceFlip;
    private boolean onMain;

    LiveLogWriter(LiveLogEnd log, SchemaGrace grace, FencedWriter writer) {
        this.log = log;
        this.grace = grace;
        this.writer = writer;
        this.sinceFlip = new Stopwatch(grace.clock());
    }

    /** Whatever it waits for comes before its first send, since a transaction may not stay open long. */
    @Override
    public void send(BatchConverter.Batch batch) {
        if (batch.mayFitLater()) {
            grace.await(grace.clock().instant());
        }
        batch.records().forEach(writer::add);
    }

    @Override
    public void commit(RelayProgress progress) {
        writer.commit(log.store().record(ProgressStore.RELAY, progress));
    }

    /** Writing to {@code dual} is always safe. {@code main} is once the forwarder has passed all that went to {@code dual}. */
    @Override
    public String route() {
        if (!onMain
                && sinceFlip.hasRun(BETWEEN_FLIPS)
                && log.store().get(ProgressStore.FORWARDER).isPresent()) {
            Positions written = new Positions(
                    log.kafka().ends(log.topics().dual(), log.partitions(), IsolationLevel.READ_UNCOMMITTED));
            Stopwatch waited = new Stopwatch(grace.clock()).restart();
            while (!isForwarded(written) && !waited.hasRun(FOR_FORWARDER)) {
                grace.sleeper().sleep(POLL);
            }
            onMain = isForwarded(written);
            sinceFlip.restart();
        }
        return onMain ? log.topics().main() : log.topics().dual();
    }

    private boolean isForwarded(Positions written) {
        return log.store()
                .get(ProgressStore.FORWARDER)
                .filter(forwarder -> forwarder.forwardedTo().reached(written))
                .isPresent();
    }
}
