package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Write;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The rows and dead letters from one range of the sink's topics. */
final class Batch {

    private final Table table;

    private final RowBinaryWriter rows = new RowBinaryWriter();
    private final List<ProducerRecord<byte[], byte[]>> deadLetters = new ArrayList<>();
    private long deadLetterBytes;

    Batch(Table table) {
        this.table = table;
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

    boolean isFull(int fullRows, long fullBytes) {
        return rows.rows() >= fullRows || rows.size() + deadLetterBytes >= fullBytes;
    }

    void clear() {
        rows.clear();
        deadLetters.clear();
        deadLetterBytes = 0;
    }
}
