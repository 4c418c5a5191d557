package dev.thaw.sink.clickhouse;

import dev.thaw.core.control.Authority;
import dev.thaw.core.kafka.Anchor;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress.Place;
import dev.thaw.core.state.SnowflakeProgress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The sink's two sources. Versions put their writes in order, so the two are read independently. */
final class Feed implements AutoCloseable {
    private final Assignment assignment;
    private final LiveLog live;
    private final TopicReader backlog;
    private final TopicPartition backlogPartition;
    private final boolean hasBacklog;
    private long backlogPosition;
    private @Nullable Positions limit;

    interface Visitor {
        void live(LiveRecord record);

        void chunk(byte[] chunk);
    }

    Feed(Assignment assignment, Place from) {
        this.assignment = assignment;
        live = assignment.migration().liveLog(assignment.table(), from.live());
        backlog = new TopicReader(assignment.migration().kafka());
        backlogPartition = new TopicPartition(assignment.topics().backlog(), 0);
        hasBacklog = Authority.of(assignment.started()).underWay();
        assignment.migration().rulings().refresh();
        seek(from);
    }

    void seek(Place place) {
        live.seek(place.live());
        backlog.assign(hasBacklog ? Map.of(backlogPartition, place.backlog()) : Map.of());
        backlogPosition = place.backlog();
    }

    Place place() {
        return new Place(live.positions(), backlogPosition);
    }

    List<Anchor> takeAnchors() {
        return Stream.concat(live.takeAnchors().stream(), backlog.takeAnchors().stream())
                .toList();
    }

    /** While Snowflake's constraints can refuse a record, the live log is read only as far as Snowflake has taken it. */
    private void followSnowflake() {
        Positions judged = Authority.of(assignment.control()).obeysSnowflakeConstraints()
                ? assignment
                        .board()
                        .get(Board.SNOWFLAKE)
                        .filter(SnowflakeProgress::constrained)
                        .map(SnowflakeProgress::applied)
                        .orElse(null)
                : null;
        if (!Objects.equals(judged, limit)) {
            assignment.migration().rulings().refresh();
            live.limitTo(judged);
            limit = judged;
        }
    }

    void poll(Visitor visitor) {
        followSnowflake();
        ConsumerRecords<byte[], byte[]> chunks = backlog.poll(Duration.ZERO);
        chunks.forEach(chunk -> visitor.chunk(chunk.value()));
        backlogPosition = hasBacklog ? backlog.position(backlogPartition) : backlogPosition;
        live.poll(chunks.isEmpty() ? TopicReader.POLL : Duration.ZERO).forEach(visitor::live);
    }

    /** Visits a range again. Seek before the next poll. */
    void read(Place from, Place to, Visitor visitor) {
        if (hasBacklog) {
            backlog.read(backlogPartition.topic(), from.backlog(), to.backlog(), chunk -> visitor.chunk(chunk.value()));
        }
        live.read(from.live(), to.live(), visitor::live);
    }

    @Override
    public void close() {
        live.close();
        backlog.close();
    }
}
