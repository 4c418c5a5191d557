package dev.thaw.sink.clickhouse;

import dev.thaw.core.log.LiveRecord;
import dev.thaw.core.log.Positions;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.wire.ChangeDecoder;

/** Fills a batch through the {@link Transcoder}, and leaves to the {@link Intake} whatever that passes over. */
final class FastIntake implements Feed.Visitor {
    private final Transcoder transcoder;
    private final ChangeDecoder decoder;
    private final Positions snapshot;
    private final Batch batch;
    private final Intake general;

    FastIntake(Assignment assignment, Positions snapshot) {
        this.decoder = assignment.decoder();
        this.transcoder = new Transcoder(assignment.table(), decoder);
        this.snapshot = snapshot;
        this.batch = new Batch(assignment);
        this.general = new Intake(assignment.topics(), decoder, snapshot, batch::add, batch::setAside);
    }

    Batch batch() {
        return batch;
    }

    @Override
    public void live(LiveRecord record) {
        if (record.position() < snapshot.at(record.partition()) || !transcoder.copyLive(record, batch.rows())) {
            general.live(record);
        }
    }

    @Override
    public void chunk(byte[] chunk) {
        decoder.readChunk(chunk, (in, version) -> transcoder.copyBridged(in, version, batch.rows()), batch::add);
    }
}
