package dev.thaw.sink.clickhouse;

import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** After an abort, ClickHouse gets nothing more. The Snowflake sink still skips bad records, and they must not vanish. */
final class DeadLettersOnly {
    private DeadLettersOnly() {}

    static void run(Assignment assignment) {
        try (FencedWriter writer = assignment.fence()) {
            ClickHouseProgress progress = assignment
                    .board()
                    .getSettled(Board.CLICKHOUSE)
                    .orElse(ClickHouseProgress.start(assignment.table().partitions()));
            List<ProducerRecord<byte[], byte[]>> letters = new ArrayList<>();
            Intake intake = new Intake(
                    assignment.topics(),
                    assignment.migration().validator(assignment.started()),
                    progress.applied().live(),
                    write -> {},
                    letters::add);
            try (Feed feed = new Feed(assignment, progress.applied())) {
                while (assignment.isActive()) {
                    feed.poll(intake);
                    if (!feed.place().equals(progress.applied())) {
                        letters.forEach(writer::add);
                        progress = new ClickHouseProgress(
                                feed.place(),
                                feed.place(),
                                null,
                                progress.rows(),
                                progress.deadLetters() + letters.size());
                        writer.commit(assignment.board().record(Board.CLICKHOUSE, progress));
                        letters.clear();
                    }
                    assignment.worked();
                }
            }
        }
    }
}
