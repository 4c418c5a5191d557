package dev.thaw.sink.clickhouse;

import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.ClickHouseProgress.Place;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** The sink's two sources. Versions put their writes in order, so the two are read independently. */
final class Feed implements AutoCloseable {
    private final LiveLog live;
    private final TopicReader backlog;
    private final TopicPartition backlogPartition;
    private final boolean hasBacklog;
    private long backlogPosition;

    interface Visitor {
        void live(LiveRecord record);

        void chunk(byte[] chunk);
    }

    Feed(Assignment assignment, Place from) {
        live = assignment.migration().liveLog(assignment.table(), from.live());
        backlog = new TopicReader(assignment.migration().kafka());
        backlogPartition = new TopicPartition(assignment.topics().backlog(), 0);
        hasBacklog = !assignment.started().phase().isOver();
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

    void poll(Visitor visitor) {
        ConsumerRecords<byte[], byte[]> chunks = backlog.poll(Duration.ZERO);
        chunks.forEach(chunk -> visitor.chunk(chunk.value()));
        backlogPosition = hasBacklog ? backlog.position(backlogPartition) : backlogPosition;
        live.poll(chunks.isEmpty() ? TopicReader.POLL : Duration.ZERO).forEach(visitor::live);
    }

    /** Visits a range again. Seek before the next poll. */
    void read(Place from, Place to, Visitor visitor) {
        backlog.read(backlogPartition.topic(), from.backlog(), to.backlog(), chunk -> visitor.chunk(chunk.value()));
        live.read(from.live(), to.live(), visitor::live);
    }

    @Override
    public void close() {
        live.close();
        backlog.close();
    }
}
