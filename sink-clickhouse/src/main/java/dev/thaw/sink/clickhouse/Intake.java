package dev.thaw.sink.clickhouse;

import dev.thaw.core.kafka.Topics;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Write;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.table.UnfitException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Decodes records into writes, and sets aside those that cannot be stored. */
final class Intake implements Feed.Visitor {
    private final Topics topics;
    private final RecordValidator validator;
    private final Positions snapshot;
    private final Consumer<Write> writes;
    private final Consumer<ProducerRecord<byte[], byte[]>> deadLetters;

    /** @param snapshot the first checkpoint's positions */
    Intake(
            Topics topics,
            RecordValidator validator,
            Positions snapshot,
            Consumer<Write> writes,
            Consumer<ProducerRecord<byte[], byte[]>> deadLetters) {
        this.topics = topics;
        this.validator = validator;
        this.snapshot = snapshot;
        this.writes = writes;
        this.deadLetters = deadLetters;
    }

    /** A record before the snapshot comes with the backfill, but a bad one there still needs its dead letter. */
    @Override
    public void live(LiveRecord record) {
        try {
            List<Write> decoded = validator.isRefused(record) ? List.of() : validator.writes(record);
            if (record.position() >= snapshot.at(record.partition())) {
                decoded.forEach(writes);
            }
        } catch (UnfitException e) {
            deadLetters.accept(DeadLetter.of(topics, record, e.getMessage()));
        }
    }

    @Override
    public void chunk(byte[] chunk) {
        validator.decoder().readChunk(chunk, writes);
    }
}
