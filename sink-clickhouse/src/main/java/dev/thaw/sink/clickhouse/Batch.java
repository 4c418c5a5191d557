package dev.thaw.sink.clickhouse;

import dev.thaw.core.log.Write;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.RowBinaryWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The rows and dead letters from one range of the feed. */
final class Batch {
    /** Well under ClickHouse's block size, so that an insert is one block. */
    private static final int MAX_ROWS = 400_000;

    private static final int MAX_BYTES = 64 << 20;
    private static final int MIN_BYTES = 1 << 20;

    private final Table table;
    private final long fullBytes;
    private final RowBinaryWriter rows = new RowBinaryWriter();
    private final List<ProducerRecord<byte[], byte[]>> deadLetters = new ArrayList<>();
    private long deadLetterBytes;

    /** The batches of all tables together, two to each, stay within a quarter of the heap. */
    Batch(Assignment assignment) {
        this.table = assignment.table();
        long tables = assignment
                .migration()
                .controlLog()
                .tables(Duration.ofMinutes(1))
                .size();
        this.fullBytes =
                Math.max(MIN_BYTES, Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / 8 / tables));
    }

    void add(Write write) {
        rows.add(table, write);
    }

    void setAside(ProducerRecord<byte[], byte[]> deadLetter) {
        deadLetters.add(deadLetter);
        deadLetterBytes += 1_000 + (deadLetter.value() == null ? 0 : deadLetter.value().length);
    }

    RowBinaryWriter rows() {
        return rows;
    }

    List<ProducerRecord<byte[], byte[]>> deadLetters() {
        return deadLetters;
    }

    boolean isFull() {
        return rows.rows() >= MAX_ROWS || rows.size() + deadLetterBytes >= fullBytes;
    }

    void clear() {
        rows.clear();
        deadLetters.clear();
        deadLetterBytes = 0;
    }
}
