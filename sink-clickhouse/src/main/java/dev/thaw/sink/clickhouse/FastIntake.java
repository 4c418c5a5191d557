package dev.thaw.sink.clickhouse;

import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.ruling.RecordValidator;
import dev.thaw.core.wire.ChangeDecoder;

/** Fills a batch through the {@link Transcoder}, and leaves to the {@link Intake} whatever that passes over. */
final class FastIntake implements Feed.Visitor {
    private final Transcoder transcoder;
    private final RecordValidator validator;
    private final ChangeDecoder decoder;
    private final Positions snapshot;
    private final Batch batch;
    private final Intake general;

    FastIntake(Assignment assignment, Positions snapshot) {
        this.validator = assignment.migration().validator(assignment.started());
        this.decoder = validator.decoder();
        this.transcoder = new Transcoder(assignment.table(), decoder);
        this.snapshot = snapshot;
        this.batch = new Batch(assignment);
        this.general = new Intake(assignment.topics(), validator, snapshot, batch::add, batch::setAside);
    }

    Batch batch() {
        return batch;
    }

    @Override
    public void live(LiveRecord record) {
        if (record.position() < snapshot.at(record.partition())
                || validator.isRefused(record)
                || !transcoder.copyLive(record, batch.rows())) {
            general.live(record);
        }
    }

    @Override
    public void chunk(byte[] chunk) {
        decoder.readChunk(chunk, (in, version) -> transcoder.copyBridged(in, version, batch.rows()), batch::add);
    }
}
