package dev.thaw.sink.clickhouse;

import static dev.thaw.simulated.SimulatedMigration.ELSEWHERE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Row;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Version;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.ruling.Ruling;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Which records the sink stores, which it sets aside, and when. */
class ClickHouseSinkTest {
    private static final int OTHER_SCHEMA = 7;

    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedSink sink = new SimulatedSink(it);

    @Test
    void eachWriteOfBothLogsIsInsertedOnceAcrossRestarts() {
        it.ship(it.orders(10, "old"));
        LongStream.range(10, 100).forEach(id -> it.upsert(it.order(id, "new")));

        sink.runUntil(() -> sink.progress().rows() > 0);
        assertThat(sink.progress().rows()).isLessThan(100);
        sink.catchUp();

        assertThat(it.clickhouse.identities()).hasSize(100).allMatch(row -> it.clickhouse.inserts(row) == 1);
        assertThat(sink.progress().rows()).isEqualTo(100);
    }

    @Test
    void whatTheSnapshotHasIsNotInsertedAgainButABadRecordAmongItIsStillADeadLetter() {
        Row row = it.order(1, "early");
        it.upsert(row);
        it.send(0, new byte[] {9});
        it.mergeIntoSnowflake();

        sink.migrate(row);

        assertThat(it.clickhouse.inserts(it.table.identityOf(row))).isOne();
        assertThat(it.deadLetters()).hasSize(1);
    }

    @Test
    void oneRecordInAQuietPartitionLandsOnceWithNoOtherBehindIt() {
        sink.migrate();
        Row row = it.order(1, "alone");
        it.upsert(row);

        sink.runFor(Duration.ofSeconds(1), () -> {});

        assertThat(it.clickhouse.inserts(it.table.identityOf(row))).isOne();
    }

    @Test
    void aKeyThatWasDeletedAndInsertedAgainSurvivesAReplay() {
        sink.migrate();
        it.upsert(it.order(1, "first"));
        it.delete(it.order(1, "first"));
        it.upsert(it.order(1, "again"));
        sink.catchUp();
        it.progress.post(ProgressStore.CLICKHOUSE, ClickHouseProgress.start(it.table.partitions()));

        sink.catchUp();

        assertThat(sink.progress().rows()).isEqualTo(3);
        assertThat(it.inClickHouse()).containsExactly("1 again");
    }

    @Test
    void aBadRecordIsDeadLetteredAloneAndOnce() {
        sink.migrate();
        Row misrouted = it.order(3, "misrouted");
        it.upsert(it.order(1, "before"));
        it.upsert(it.order(2, Instant.parse("+10000-01-01T00:00:00Z"), "impossible"));
        it.send(0, "{\"id\": 9}".getBytes(UTF_8));
        it.send(
                1 - it.table.partitionOf(it.table.identityOf(misrouted)),
                it.migration.decoder(it.control()).encoder().encode(new Change(null, misrouted)));
        sink.catchUp();
        it.upsert(it.order(4, "after"));
        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("1 before", "4 after");
        assertThat(it.deadLetters())
                .map(DeadLetter::reason)
                .satisfiesExactlyInAnyOrder(
                        reason -> assertThat(reason).contains("column PLACED", "does not fit"),
                        reason -> assertThat(reason).contains("not Avro"),
                        reason -> assertThat(reason).contains("its key belongs in partition"));
        assertThat(sink.progress().deadLetters()).isEqualTo(3);
    }

    @Test
    void aSchemaThatTheRegistryIsSlowToShowIsWaitedFor() {
        sink.migrate();
        it.send(new Change(null, it.order(1, "kept")), OTHER_SCHEMA);
        Instant shown = it.world.instant().plusSeconds(14);
        sink.registry = id -> Optional.of(ChangeEncoder.schema(it.table).toString())
                .filter(schema -> it.world.instant().isAfter(shown));

        sink.catchUp();

        assertThat(it.inClickHouse()).containsExactly("1 kept");
    }

    @Test
    void aSchemaThatTheRegistryNeverShowsMakesADeadLetter() {
        sink.migrate();
        it.send(new Change(null, it.order(1, "given up")), OTHER_SCHEMA);

        sink.catchUp();

        assertThat(it.inClickHouse()).isEmpty();
        assertThat(it.deadLetters()).hasSize(1);
    }

    @Test
    void whileSnowflakeCanRefuseARecordTheSinkStaysBehindItAndLeavesThatRecordOut() {
        sink.migrate();
        it.progress.post(ProgressStore.SNOWFLAKE, new SnowflakeProgress(it.logEnd(), null, "", true, 0));
        it.upsert(it.order(1, "earlier"));
        Version refused = it.upsert(it.order(1, "rude"));

        sink.runFor(Duration.ofSeconds(5), () -> {});
        assertThat(it.inClickHouse()).isEmpty();

        it.migration.rulings().append(new Ruling.Refused(it.table.target(), refused));
        it.progress.post(ProgressStore.SNOWFLAKE, new SnowflakeProgress(it.logEnd(), null, "", true, 1));
        sink.catchUp();
        assertThat(it.inClickHouse()).containsExactly("1 earlier");
    }

    @Test
    void afterAnAbortNothingIsStoredAndBadRecordsAreStillKept() {
        sink.migrate();
        it.moveTo(Phase.ABORTED);
        it.upsert(it.order(1, "afterwards"));
        it.send(0, new byte[] {9});

        sink.catchUp();

        assertThat(it.inClickHouse()).isEmpty();
        assertThat(it.deadLetters()).hasSize(1);
    }

    @Test
    void aSteadyProducerCostsOneInsertAnInterval() {
        sink.migrate();
        sink.insertInterval = Duration.ofSeconds(5);
        AtomicLong ids = new AtomicLong();

        sink.runFor(Duration.ofSeconds(18), () -> it.upsert(it.order(ids.getAndIncrement(), "new")));

        assertThat(it.clickhouse.parts().parts()).hasSizeBetween(3, 4);
    }

    @Test
    void aCommandThatWaitsCutsTheIntervalShort() {
        sink.migrate();
        sink.insertInterval = Duration.ofDays(1);
        it.progress.post(ProgressStore.HURRY, it.world.instant().plus(Duration.ofHours(1)));
        AtomicLong ids = new AtomicLong();

        sink.runFor(Duration.ofSeconds(3), () -> it.upsert(it.order(ids.getAndIncrement(), "new")));

        assertThat(it.clickhouse.parts().parts()).hasSizeGreaterThan(5);
    }

    @Test
    void anUpdateThatNamesTheOldRowEndsItInTheSameInsert() {
        sink.migrate(it.order(1, "old"));
        it.update(it.order(1, "old"), it.order(1, ELSEWHERE, "moved"));

        sink.runUntil(() -> it.inClickHouse().contains("1 moved"));

        assertThat(it.inClickHouse()).containsExactly("1 moved");
    }
}
