package dev.thaw.sink.clickhouse;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.kafka.LastRecord;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the backlog as far as the bridge's progress allows, without the chunks that it has abandoned. */
final class BacklogReader implements AutoCloseable {
    /** A fetch of rows that compress well can hold many batches, so it is passed on bit by bit. */
    private static final int POLL_BYTES = 4 << 20;

    private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
    private final TopicReader reader;
    private final @Nullable TopicPartition partition;
    private final Table table;
    private final ProgressStore store;
    private BridgeProgress bridge = BridgeProgress.NONE;
    private long position;

    /** @param topic null once the migration has ended */
    BacklogReader(TopicReader reader, @Nullable String topic, Table table, ProgressStore store) {
        this.reader = reader;
        this.partition = topic == null ? null : new TopicPartition(topic, 0);
        this.table = table;
        this.store = store;
    }

    void seek(long offset) {
        reader.assign(partition == null ? Map.of() : Map.of(partition, offset));
        fetched.clear();
        position = offset;
    }

    long position() {
        return position;
    }

    /** Whether a mirror's readers would see a part of a window if all that has been read were stored. */
    boolean isWithinWindow() {
        return table.writers() == Writers.SNOWFLAKE && bridge.checkpoint() != null && !isAtEnd();
    }

    private boolean isAtEnd() {
        return position >= bridge.storableEnd(table);
    }

    /** Returns whether it read anything. The end moves on only once it is reached, so a busy table gets there too. */
    boolean poll(Consumer<byte[]> visitor) {
        if (partition != null && isAtEnd()) {
            bridge = store.get(ProgressStore.BRIDGE).orElse(bridge);
        }
        if (partition == null || isAtEnd()) {
            return false;
        }
        if (fetched.isEmpty()) {
            reader.poll(Duration.ZERO).forEach(fetched::add);
        }
        long bytes = 0;
        while (bytes < POLL_BYTES && !fetched.isEmpty() && fetched.getFirst().offset() < bridge.storableEnd(table)) {
            bytes += fetched.getFirst().value().length;
            visit(fetched.removeFirst(), bridge, visitor);
        }
        position = fetched.isEmpty()
                ? reader.position(partition)
                : fetched.getFirst().offset();
        return bytes > 0;
    }

    /** Visits a range again. Seek before the next poll. */
    void read(long from, long to, Consumer<byte[]> visitor) {
        if (partition != null && from < to) {
            BridgeProgress settled = store.getSettled(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE);
            reader.read(partition.topic(), from, to, chunk -> visit(chunk, settled, visitor));
        }
    }

    private static void visit(ConsumerRecord<byte[], byte[]> chunk, BridgeProgress bridge, Consumer<byte[]> visitor) {
        if (bridge.abandoned().stream().noneMatch(offsets -> offsets.contains(chunk.offset()))) {
            visitor.accept(chunk.value());
        }
    }

    List<LastRecord> takeLastRecords() {
        return reader.takeLastRecords();
    }

    @Override
    public void close() {
        reader.close();
    }
}
