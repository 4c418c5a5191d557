package dev.thaw.monitor;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.reconcile.gate.Ledger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.TestOutputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParityTopologyTest {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final Column TIME = new Column(
            "AT",
            ColumnType.parse("TIMESTAMP_NTZ").orElseThrow(),
            false,
            "at",
            TargetType.parse("DateTime64(9)"),
            false);
    private static final Table TABLE = new Table(
            SourceName.parse("D.S.T"),
            TargetName.parse("d.t"),
            null,
            Writers.KAFKA,
            List.of(TIME),
            List.of(0),
            List.of(0),
            0,
            null,
            1,
            1,
            List.of(),
            false,
            List.of(),
            null);

    private TopologyTestDriver driver;
    private TestOutputTopic<String, byte[]> verdicts;

    @BeforeEach
    void start(@TempDir Path state) {
        SchemaRegistry unused =
                new SchemaRegistry(new Environment(Map.of("SCHEMA_REGISTRY_URL", "http://127.0.0.1:1")));
        ParityTopology.LiveTopic dual =
                new ParityTopology.LiveTopic("dual", 0, TABLE, () -> new ChangeDecoder(TABLE, 1, unused));
        Properties properties = new Properties();
        properties.put("state.dir", state.toString());
        driver = new TopologyTestDriver(
                ParityTopology.build("m", List.of(dual), Duration.ofMinutes(1)), properties, START);
        verdicts = driver.createOutputTopic(
                Topics.verdicts("m"),
                Serdes.String().deserializer(),
                Serdes.ByteArray().deserializer());
    }

    @AfterEach
    void stop() {
        driver.close();
    }

    @Test
    void aLateRowReopensItsMinuteUntilThatIsReadBack() {
        Instant yearsAgo = Instant.parse("2019-06-01T12:00:30Z");
        write(yearsAgo);
        readBack(yearsAgo, 1);
        assertThat(verdict()).isEqualTo("1 EQUAL");

        write(yearsAgo.plusSeconds(1));
        assertThat(verdict()).isEqualTo("2 PENDING");

        readBack(yearsAgo, 2);
        assertThat(verdict()).isEqualTo("2 EQUAL");
    }

    private void write(Instant time) {
        driver.createInputTopic(
                        "dual",
                        Serdes.ByteArray().serializer(),
                        Serdes.ByteArray().serializer())
                .pipeInput(new ChangeEncoder(TABLE, 1).encode(new Change(null, Row.of(time))), START);
        driver.advanceWallClockTime(MinuteCounter.REPORT);
        driver.advanceWallClockTime(MinuteCounter.REPORT);
    }

    private void readBack(Instant time, long rows) {
        Checkpoint checkpoint = new Checkpoint(rows, new SourceOffset(START, Positions.of(rows), ""), 0);
        List<ParityEvent.Count> counts = List.of(new ParityEvent.Count(Minutes.of(time), rows, rows));
        ParityEvent reading = new ParityEvent.Reading(
                new ParityEvent.Start(0, ""),
                checkpoint,
                checkpoint.positions(),
                Minutes.ALL,
                counts,
                List.of(),
                0,
                null);
        driver.createInputTopic(
                        Topics.parity("m"),
                        Serdes.String().serializer(),
                        Serdes.ByteArray().serializer())
                .pipeInput("d.t", VersionedJson.write(reading));
    }

    private String verdict() {
        Ledger ledger = VersionedJson.read(verdicts.readKeyValuesToMap().get("d.t"), Ledger.class);
        return ledger.latest().stream()
                .map(minute -> minute.kafka() + " " + ledger.verdict(minute))
                .collect(joining());
    }
}
