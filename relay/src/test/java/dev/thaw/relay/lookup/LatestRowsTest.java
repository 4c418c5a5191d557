package dev.thaw.relay.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.simulated.SimulatedTopic;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LatestRowsTest {
    private static final Table TABLE = Tables.of("ID", "ID NUMBER(18,0)", "BODY VARCHAR");
    private static final String SUBJECT = Subjects.ofKey(TABLE, key(0));

    private final SimulatedTopic topic = new SimulatedTopic(0);
    private final InMemoryRows committed = new InMemoryRows(TABLE);
    private final LatestRows rows = committed.latest(record -> Optional.of(key(record.offset())));
    private final ConsumerRecord<byte[], byte[]> first = topic.send(0, 0, "0", "{}");

    private static Identity key(long id) {
        return new Identity(List.of(id));
    }

    private static Version at(long position) {
        return Version.live(0, position);
    }

    private static Write write(Version version, String body) {
        return new Write(key(0), body == null ? null : Row.of(0L, body), version);
    }

    private Object body() {
        return rows.find(key(0)).map(row -> row.get(1)).orElse("unknown");
    }

    @BeforeEach
    void begin() {
        committed.warehouse.add(Row.of(0L, "stored"));
        rows.begin(List.of(first));
    }

    @Test
    void theBatchOutranksTheLogAndTheLogTheWarehouse() {
        assertThat(body()).isEqualTo("stored");
        committed.log.written(SUBJECT, write(at(1), "logged"), null);
        assertThat(body()).isEqualTo("logged");
        committed.log.written(SUBJECT, write(at(2), null), null);
        assertThat(body()).isEqualTo("unknown");
        rows.written(SUBJECT, Row.of(0L, "uncommitted"));
        assertThat(body()).isEqualTo("uncommitted");
    }

    @Test
    void aWriteMadeInTheWarehouseAfterTheLogsCountsFromTheNextBatch() {
        committed.log.written(SUBJECT, write(at(1), "logged"), null);
        assertThat(body()).isEqualTo("logged");

        committed.log.forget(Positions.of(2, 0));
        rows.begin(List.of(first));

        assertThat(body()).isEqualTo("stored");
    }

    @Test
    void aDeadLetterHidesTheRowUntilALaterWriteOrItsResolution() {
        committed.log.missed(SUBJECT, at(1));
        assertThat(body()).isEqualTo("unknown");
        committed.log.written(SUBJECT, write(at(2), "later"), null);
        assertThat(body()).isEqualTo("later");

        committed.log.missed(SUBJECT, at(3));
        assertThat(body()).isEqualTo("unknown");
        committed.log.keepMissed(letter -> false);
        assertThat(body()).isEqualTo("later");
    }

    @Test
    void aRetryMakesUpForItsOwnLetterAndNotForALaterOne() {
        committed.log.missed(SUBJECT, at(1));
        committed.log.missed(SUBJECT, at(2));

        committed.log.written(SUBJECT, write(at(3), "first"), at(1));
        assertThat(body()).isEqualTo("unknown");
        committed.log.written(SUBJECT, write(at(4), "second"), at(2));
        assertThat(body()).isEqualTo("second");
    }

    @Test
    void aRecordThatSnowflakeRefusedMakesUpForNothingButEarlierLetters() {
        committed.log.missed(SUBJECT, at(1));
        committed.log.written(SUBJECT, write(at(1), "refused"), null);

        assertThat(body()).isEqualTo("unknown");
    }

    @Test
    void anUnreadableLetterHidesTheRowsOfItsKafkaKeyAlone() {
        committed.log.missed(Subjects.ofKafkaKey(topic.send(0, 0, "other", "?")), Version.live(1, 0));
        assertThat(body()).isEqualTo("stored");

        committed.log.missed(Subjects.ofKafkaKey(first), Version.live(1, 1));
        assertThat(body()).isEqualTo("unknown");
    }

    @Test
    void aLetterThatIsRetriedBuildsOnThoseBeforeItAndSkipsNone() {
        LongStream.rangeClosed(1, 4).forEach(position -> committed.log.missed(SUBJECT, at(position)));

        rows.at(0, at(1));
        assertThat(body()).isEqualTo("stored");
        rows.written(SUBJECT, Row.of(0L, "first"));
        rows.at(0, at(2));
        assertThat(body()).isEqualTo("first");
        rows.at(0, at(4));
        assertThat(body()).isEqualTo("unknown");
    }

    @Test
    void aRetriedLetterThatTheLogHasOvertakenIsNotBuiltOn() {
        committed.log.missed(SUBJECT, at(1));
        committed.log.written(SUBJECT, write(at(2), "later"), null);
        committed.log.missed(SUBJECT, at(3));

        rows.at(0, at(1));
        rows.written(SUBJECT, Row.of(0L, "overtaken"));
        rows.at(0, at(3));

        assertThat(body()).isEqualTo("later");
    }

    @Test
    void manyRecordsShareALookup() {
        rows.begin(LongStream.range(0, 2_000)
                .mapToObj(id -> topic.send(1, 0, "", "{}"))
                .toList());

        for (int id = 0; id < 2_000; id++) {
            rows.at(id, null);
            assertThat(rows.find(key(id)).isPresent()).isEqualTo(id == 0);
        }

        assertThat(committed.lookups).containsExactly(16, 128, 1_024, 832);
    }

    @Test
    void writesBeyondTheMemoryLimitAreLeftToTheWarehouse() {
        for (long position = 0; position < 10; position++) {
            committed.log.written("key " + position, write(at(position), "x".repeat(3_000)), null);
        }

        assertThat(committed.log.heldFrom()).isEqualTo(Positions.of(7, 0));
        assertThat(committed.log.latest("key 6")).isEmpty();
        assertThat(committed.log.latest("key 7")).isPresent();
    }

    @Test
    void inClickHouseADeleteEndsARowThatIsNotSweptYetAndARepairEndsOnlyItsOwn() {
        Write row = write(at(1), "row");
        Checkpoint repair = new Checkpoint(7, new SourceOffset(Instant.EPOCH, Positions.of(5, 0), ""), 0);

        assertThat(WarehouseRows.rowAmong(List.of(row, write(at(2), null)))).isEmpty();
        assertThat(WarehouseRows.rowAmong(List.of(write(at(1), null), row))).contains(row.row());
        assertThat(WarehouseRows.rowAmong(List.of(row, write(at(0), "unswept"))))
                .contains(row.row());
        assertThat(WarehouseRows.rowAmong(List.of(row, write(repair.version(0), null))))
                .contains(row.row());
    }
}
