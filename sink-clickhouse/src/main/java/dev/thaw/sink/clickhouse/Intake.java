package dev.thaw.sink.clickhouse;

import dev.thaw.core.kafka.Topics;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.UnfitException;
import dev.thaw.core.wire.ChangeDecoder;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Decodes records into writes, and sets aside those that cannot be stored. */
final class Intake implements Feed.Visitor {
    private final Topics topics;
    private final ChangeDecoder decoder;
    private final Positions snapshot;
    private final Consumer<Write> writes;
    private final Consumer<ProducerRecord<byte[], byte[]>> deadLetters;

    /** @param snapshot the first checkpoint's positions */
    Intake(
            Topics topics,
            ChangeDecoder decoder,
            Positions snapshot,
            Consumer<Write> writes,
            Consumer<ProducerRecord<byte[], byte[]>> deadLetters) {
        this.topics = topics;
        this.decoder = decoder;
        this.snapshot = snapshot;
        this.writes = writes;
        this.deadLetters = deadLetters;
    }

    /** A record before the snapshot comes with the backfill, but a bad one there still needs its dead letter. */
    @Override
    public void live(LiveRecord record) {
        try {
            List<Write> decoded = decoder.writes(record);
            if (record.position() >= snapshot.at(record.partition())) {
                decoded.forEach(writes);
            }
        } catch (UnfitException e) {
            deadLetters.accept(DeadLetter.of(topics, record, e.getMessage()));
        }
    }

    @Override
    public void chunk(byte[] chunk) {
        decoder.readChunk(chunk, writes);
    }
}
