package dev.thaw.sink.clickhouse;

import dev.thaw.clickhouse.insert.InsertJournal;
import dev.thaw.clickhouse.insert.InsertRecovery;
import dev.thaw.clickhouse.insert.ReplayedWrites;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.liveness.Lease;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.progress.ClickHouseProgress.Attempt;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Reads the batch of an attempt from Kafka again, has {@link InsertRecovery} finish it, and commits it. */
record BatchRecovery(BatchCommitter committer, SinkReader reader, RecordDecoder decoder, TargetRows stored) {

    /** Returns false if the lease ended first. */
    boolean finish(Lease lease, Attempt attempt) {
        Table table = decoder.table();
        InsertJournal journal = committer.journal(attempt.upTo(), attempt.tombstones());
        List<ProducerRecord<byte[], byte[]>> letters = new ArrayList<>();
        ReplayedWrites batch = new ReplayedWrites(table, stored, journal.target(), writes -> {
            letters.clear();
            read(attempt, decoder.into(writes, letters::add));
        });

        Optional<InsertRecovery.Recovered> outcome =
                new InsertRecovery(table, journal).finish(lease, attempt.insert(), batch);
        outcome.ifPresent(recovered -> {
            recovered
                    .viewDoubt()
                    .ifPresent(doubt -> letters.add(DeadLetter.ofView(decoder.topics(), attempt.insert(), doubt)));
            committer.commit(
                    letters,
                    recovered.rows(),
                    attempt.upTo(),
                    committer.progress().swept());
            reader.seek(attempt.upTo());
        });
        return outcome.isPresent();
    }

    private void read(Attempt attempt, SinkReader.Visitor visitor) {
        reader.read(committer.progress().applied(), attempt.upTo(), visitor);
        Optional.ofNullable(attempt.tombstones())
                .map(Base64.getDecoder()::decode)
                .ifPresent(visitor::chunk);
    }
}
