package dev.thaw.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.bridge.SnapshotTest.Kind;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.wire.Chunk;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Release 0.2.0 sent a snapshot through Kafka, as one sorted query or as slices. These are its records, as it wrote them. A backfill
 * through a stage needs servers, and is in {@code ScaleOutTest}.
 */
class EarlierBackfillTest {
    private static final int ROWS = 12;
    private static final int SLICE = ROWS / 2;

    private SimulatedMigration it;
    private SimulatedBridge bridge;
    private Checkpoint target;

    private void begin(Kind kind) {
        it = new SimulatedMigration(kind.table);
        bridge = new SimulatedBridge(it);
        it.writeInSnowflake(it.orders(ROWS, "old"));
        it.world.pass(Duration.ofSeconds(1));
        target = new Checkpoint(
                1,
                new SourceOffset(
                        it.world.instant(),
                        it.snowflake.positions(),
                        it.snowflake.createdAt().toString()),
                0);
    }

    @ParameterizedTest
    @CsvSource({"KEYED, 0", "KEYED, 5", "KEYED, 12", "KEYLESS, 0", "KEYLESS, 5", "KEYLESS, 12"})
    void oneSortedQueryIsFinished(Kind kind, int done) {
        begin(kind);
        ship(0, done, RowIdType::ofBridgedRow);
        storeBridge(window(done), done, backlogEnd());

        assertFinishedWith(ROWS - done);
    }

    /** The bridge's own progress is behind that of the slices, since it only added them up now and then. */
    @ParameterizedTest
    @CsvSource({
        "KEYED, OPEN, 0, 0", "KEYED, OPEN, 6, 2", "KEYED, OPEN, 6, 6", "KEYED, CLOSED, 3, 2", "KEYED, CLOSED, 6, 6",
        "KEYLESS, OPEN, 0, 0", "KEYLESS, OPEN, 6, 2", "KEYLESS, OPEN, 6, 6", "KEYLESS, CLOSED, 3, 2",
                "KEYLESS, CLOSED, 6, 6"
    })
    void slicesAreFinished(Kind kind, String state, int first, int second) {
        begin(kind);
        storeBridge(window(0), 0, 0);
        storePlan(state);
        shipSlice(0, first);
        shipSlice(1, second);

        assertFinishedWith(ROWS - first - second);
    }

    @ParameterizedTest
    @EnumSource
    void aComparisonThatTookThePlaceOfSlicesIsFinished(Kind kind) {
        begin(kind);
        shipSlice(0, 3);
        ship(3, 5, RowIdType::ofBridgedRow);
        storePlan("OVER");
        storeBridge("null", 5, backlogEnd());

        assertFinishedWith(ROWS - 5);
    }

    @ParameterizedTest
    @EnumSource
    void aWorkerOfThatReleaseThatStillRunsIsFenced(Kind kind) {
        begin(kind);
        storeBridge(window(0), 0, 0);
        storePlan("OPEN");
        shipSlice(0, 3);
        FencedWriter worker = it.migration.fenceSplit(it.table, 0);

        assertFinishedWith(ROWS - 3);

        assertThatThrownBy(() -> worker.commit(record("split.0", 1, "{}"))).isInstanceOf(RuntimeException.class);
    }

    /** A write since then shows that the changes are read on from the right time. */
    private void assertFinishedWith(int missing) {
        long from = backlogEnd();
        it.writeInSnowflake(it.order(ROWS, "old"));

        bridge.catchUp();

        assertThat(it.backlog(from)).hasSize(missing + 1);
        assertThat(it.inClickHouse())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(it.orders(ROWS + 1, "old")).map(it::text).toList());
        assertThat(it.clickhouse.identities()).allMatch(identity -> it.clickhouse.inserts(identity) == 1);
        assertThat(it.bridge().shippedRows()).isEqualTo(ROWS + 1);
        bridge.runUntil(() -> it.control().phase() == Phase.DUAL_WRITE);
    }

    /** Puts the orders with these ids into the backlog, where the sink has yet to read them. */
    private void ship(int from, int to, LongUnaryOperator rowId) {
        Chunk chunk = new Chunk(
                it.migration.decoder(it.control()).encoder(),
                bytes -> it.kafka.send(new ProducerRecord<>(it.topics.backlog(), 0, null, bytes)));
        for (int id = from; id < to; id++) {
            Row row = it.table.hasKey()
                    ? it.order(id, "old")
                    : it.order(id, "old").with(0, rowId.applyAsLong(id));
            Identity identity = it.table.identityOf(row);
            chunk.add(new Write(identity, row, target.version(it.table.partitionOf(identity))));
        }
        chunk.flush();
    }

    private void shipSlice(int slice, int rows) {
        if (rows > 0) {
            ship(slice * SLICE, slice * SLICE + rows, id -> RowIdType.ofSplitRow(slice, id % SLICE));
            it.kafka.send(record("split." + slice, 1, """
                    {"done": %1$s, "output": {"rows": %1$s, "deadLetters": 0, "end": %2$s}, "load": null, "finished": %3$s}""".formatted(rows, backlogEnd(), rows == SLICE)));
        }
    }

    private void storePlan(String state) {
        String slice = """
                {"minutes": {"ranges": [{"from": 0, "to": 99999999}]}, "modulus": 2, "remainders": [%s]}""";
        it.kafka.send(
                record("snapshot", 1, """
                {"state": "%s", "target": %s, "slices": %s, "unload": null}""".formatted(state, target(), List.of(slice.formatted(0), slice.formatted(1)))));
    }

    private void storeBridge(String window, int shipped, long backlogEnd) {
        it.kafka.send(record("bridge", 2, """
                {"first": %s, "checkpoint": null, "window": %s, "issued": 1, "backlogEnd": %s, "backfillEnd": null, "shippedRows": %s,
                 "deadLetters": 0, "repaired": -1, "foreignWrites": {"count": 0, "last": null, "key": null}, "held": null, "notice": null}""".formatted(offset(), window, backlogEnd, shipped)));
    }

    private String window(int done) {
        return """
                {"target": %s, "done": %s, "total": %s, "afterCutover": false, "startedAt": "%s"}""".formatted(target(), done, ROWS, target.time());
    }

    private String target() {
        return """
                {"number": 1, "moment": %s, "backlogEnd": 0}""".formatted(offset());
    }

    private String offset() {
        return """
                {"time": "%s", "positions": [0, 0], "tableCreated": "%s"}""".formatted(target.time(), it.snowflake.createdAt());
    }

    private ProducerRecord<byte[], byte[]> record(String key, int format, String value) {
        String json = "{\"format\": %s, \"value\": %s}".formatted(format, value);
        return new ProducerRecord<>(it.topics.state(), 0, key.getBytes(UTF_8), json.getBytes(UTF_8));
    }

    private long backlogEnd() {
        return it.kafka.end(it.topics.backlog());
    }
}
