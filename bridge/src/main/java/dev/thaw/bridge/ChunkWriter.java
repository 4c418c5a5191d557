package dev.thaw.bridge;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.Chunk;
import java.util.concurrent.Future;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Sends rows to the backlog in chunks, and those that ClickHouse cannot hold exactly to the dead letters. The caller commits. */
final class ChunkWriter {
    private final Table table;
    private final Topics topics;
    private final FencedWriter writer;
    private final LongUnaryOperator rowId;
    private final Chunk chunk;
    private @Nullable Future<RecordMetadata> lastChunk;
    private long rows;
    private long deadLetters;

    /** @param rowId for a new row of a table with no key, given how many rows were added since the last {@link #take} */
    ChunkWriter(ChangeDecoder format, Topics topics, FencedWriter writer, LongUnaryOperator rowId) {
        this.table = format.table();
        this.topics = topics;
        this.writer = writer;
        this.rowId = rowId;
        this.chunk = new Chunk(format.encoder(), this::send);
    }

    private void send(byte[] full) {
        lastChunk = writer.send(new ProducerRecord<>(topics.backlog(), 0, null, full));
    }

    /** Returns false if the row was dead-lettered. */
    boolean add(Write write) {
        Row row = write.row();
        try {
            if (row != null) {
                table.check(row);
            } else if (!table.fits(write.identity())) {
                return true;
            }
            chunk.add(table.hasKey() ? write : withoutKey(write));
            rows++;
            return true;
        } catch (UnfitException e) {
            writer.add(DeadLetter.of(topics, table, write, e.getMessage()));
            deadLetters++;
            return false;
        }
    }

    /** A new row gets its id, which counts the rows shipped and so is committed with them. */
    private Write withoutKey(Write write) {
        Row row = write.row();
        if (row != null && row.get(0) == null) {
            Row named = row.with(0, rowId.applyAsLong(rows));
            return new Write(table.identityOf(named), named, write.version());
        }
        // What someone has put into ClickHouse may be nothing that the wire format can carry.
        return write.ended() == null || table.accepts(write.ended())
                ? write
                : new Write(write.identity(), null, write.version());
    }

    /** Makes sure that the open transaction has a chunk. */
    void sendChunk() {
        chunk.flushEvenIfEmpty();
    }

    /** Sends the rest, and returns all that was added since the last call. */
    BacklogOutput take() {
        chunk.flush();
        BacklogOutput added = new BacklogOutput(
                rows,
                deadLetters,
                lastChunk == null ? 0 : Waiting.result(lastChunk).offset() + 1);
        rows = 0;
        deadLetters = 0;
        return added;
    }
}
