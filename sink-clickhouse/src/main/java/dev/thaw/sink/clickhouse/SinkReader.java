package dev.thaw.sink.clickhouse;

import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.log.LiveLog;
import dev.thaw.protocol.log.LiveRecord;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.ruling.RulingLog;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the live log and the backlog. Versions put their writes in order, so the two are read independently. */
final class SinkReader implements AutoCloseable {
    private final LiveLog live;
    private final BacklogReader backlog;
    private final RulingLog rulings;
    private final Supplier<Optional<Positions>> limits;
    private @Nullable Positions limit;

    interface Visitor {
        void live(LiveRecord record);

        void chunk(byte[] chunk);
    }

    /** @param limits says how far the live log may be read for now, if not to its end */
    SinkReader(LiveLog live, BacklogReader backlog, RulingLog rulings, Supplier<Optional<Positions>> limits) {
        this.live = live;
        this.backlog = backlog;
        this.rulings = rulings;
        this.limits = limits;
        rulings.refresh();
    }

    void seek(SinkOffsets to) {
        live.seek(to.live());
        backlog.seek(to.backlog());
    }

    SinkOffsets offsets() {
        return new SinkOffsets(live.positions(), backlog.position());
    }

    /** See {@link BacklogReader#isWithinWindow}. */
    boolean isWithinWindow() {
        return backlog.isWithinWindow();
    }

    List<LastRecord> takeLastRecords() {
        return Stream.concat(live.takeLastRecords().stream(), backlog.takeLastRecords().stream())
                .toList();
    }

    void poll(Visitor visitor) {
        Positions latest = limits.get().orElse(null);
        if (!Objects.equals(latest, limit)) {
            // The Snowflake sink rules on a record before it passes it, so the rulings are read after its progress.
            rulings.refresh();
            live.limitTo(latest);
            limit = latest;
        }
        live.poll(backlog.poll(visitor::chunk) ? Duration.ZERO : TopicReader.POLL)
                .forEach(visitor::live);
    }

    /** Visits a range again. Seek before the next poll. */
    void read(SinkOffsets from, SinkOffsets to, Visitor visitor) {
        backlog.read(from.backlog(), to.backlog(), visitor::chunk);
        live.read(from.live(), to.live(), visitor::live);
    }

    @Override
    public void close() {
        live.close();
        backlog.close();
    }
}
