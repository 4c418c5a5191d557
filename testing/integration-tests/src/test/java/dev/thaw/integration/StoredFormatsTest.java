package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.config.Environment;
import dev.thaw.json.Json;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.progress.BacklogOutput;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ForwarderProgress;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.progress.SourceInputs;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.reconcile.gate.Ledger;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a release has stored must open in every later one. The samples are such data: never edit them. */
class StoredFormatsTest {
    private static final Instant AT = Instant.parse("2025-01-02T03:04:05.006Z");
    private static final Table TABLE =
            Tables.of("ID", "ID NUMBER(18,0)", "PRICE NUMBER(12,2)", "AT TIMESTAMP_NTZ(9)", "DOC VARIANT");
    private static final Row ROW = Row.of(7L, new BigDecimal("-0.19"), AT, "{\"a\":1}");
    private static final Positions POSITIONS = Positions.of(5, Positions.MAIN + 6);
    private static final Checkpoint CHECKPOINT = new Checkpoint(3, new SourceOffset(AT, POSITIONS, "created"), 9);

    private static Map<String, Object> values() {
        ControlRecord.Signature signature = new ControlRecord.Signature("operator", AT);
        Minutes minutes = Minutes.around(List.of(1L, 5L));
        ParityEvent.Tally tally = new ParityEvent.Tally(Positions.of(8, 0), AT, Map.of(1L, 2L));
        ParityEvent.Touched touched = new ParityEvent.Touched(new Checkpoint(4, CHECKPOINT.offset(), 9), minutes, AT);
        Difference difference = new Difference(
                Difference.Kind.CHANGED, "7", 1, List.of(new Difference.Cell("PRICE", "1.00", null)), null);
        ParityEvent.Reading reading = new ParityEvent.Reading(
                new ParityEvent.Start(0, ""),
                CHECKPOINT,
                POSITIONS,
                minutes,
                List.of(new ParityEvent.Count(1, 2L, 2)),
                List.of(new ParityEvent.Finding(1, 1, List.of(difference), true)),
                1,
                null);
        ClickHouseProgress.SinkOffsets place = new ClickHouseProgress.SinkOffsets(POSITIONS, 9);
        BridgeProgress.ForeignWrites seen = new BridgeProgress.ForeignWrites(1, AT, "7");
        return Map.ofEntries(
                Map.entry("defined", new ControlRecord.Defined(TABLE, 1, Map.of("topic", "id"), signature)),
                Map.entry(
                        "transition",
                        new ControlRecord.Transition(
                                TABLE.target(), 2, Phase.CUT_OVER, List.of("equal"), "reason", signature)),
                Map.entry("repair", new ControlRecord.RepairRequested(TABLE.target(), signature)),
                Map.entry("resolved", new ControlRecord.Resolved(TABLE.target(), List.of(4L), "dismissed", signature)),
                Map.entry("positions", POSITIONS),
                Map.entry(
                        "bridge",
                        new BridgeProgress(
                                CHECKPOINT.offset(),
                                CHECKPOINT,
                                new BridgeProgress.Window(CHECKPOINT, 1, 2, true, AT),
                                4,
                                9,
                                8L,
                                100,
                                1,
                                6,
                                seen,
                                null,
                                List.of(),
                                "notice")),
                Map.entry(
                        "sink-clickhouse",
                        new ClickHouseProgress(
                                place,
                                null,
                                new ClickHouseProgress.Attempt(
                                        place,
                                        new InsertAttempt("token", AT, InsertAttempt.Outcome.UNKNOWN, AT, 0),
                                        null),
                                100,
                                1)),
                Map.entry("sink-snowflake", new SnowflakeProgress(POSITIONS, 2L, "17", false, 0)),
                Map.entry("forwarder", new ForwarderProgress(2, AT, POSITIONS, 3, AT)),
                Map.entry("health", new Health("instance", AT, AT, true, "problem")),
                Map.entry("tally", tally),
                Map.entry("touched", touched),
                Map.entry("reading", reading),
                Map.entry(
                        "ledger",
                        new Ledger(
                                touched.checkpoint(),
                                List.of(touched),
                                List.of(new Ledger.Unproven(tally.upTo(), AT)),
                                new Ledger.Proof(0, CHECKPOINT, POSITIONS, null, null, 0),
                                List.of(new Ledger.Different(reading.found().get(0), 0)),
                                0,
                                List.of(new Ledger.Minute(1, 2, 2L, 2L, tally.upTo())),
                                null)));
    }

    @Test
    void jsonOfFormat1Opens() throws IOException {
        JsonNode samples =
                Json.MAPPER.readTree(getClass().getResource("/format-1.json").openStream());

        assertThat(values())
                .allSatisfy((name, value) -> assertThat(
                                VersionedJson.read(samples.get(name).toString().getBytes(UTF_8), value.getClass()))
                        .isEqualTo(value));
    }

    /** Every field of each sample has a value, so a renamed or dropped one shows. */
    @ParameterizedTest
    @CsvSource({
        "sink-snowflake, protocol.progress.SnowflakeProgress",
        "target, protocol.progress.TargetWatch",
        "target.parts, sink.clickhouse.TargetWatcher$Saved",
        "anchors, protocol.progress.TruncationGuard$Saved",
        "hazards, protocol.progress.Hazards",
        "policies, protocol.progress.PolicyAudit",
        "lag-history, monitor.view.LagHistory",
        "retried, model.version.Version",
        "schema-found, protocol.ruling.Ruling",
        "schema-missing, protocol.ruling.Ruling",
        "refused, protocol.ruling.Ruling",
        "judged, protocol.ruling.Ruling",
        "relay, protocol.progress.RelayProgress",
        "relay.answers, protocol.progress.RelayAnswers",
        "rebuild, protocol.progress.RebuildProgress",
        "trimming, protocol.progress.TrimFailure"
    })
    void jsonOfFormat2IsWrittenAsItWasRead(String name, String type) throws Exception {
        assertRoundTrip(sample("/format-2.json", name), Class.forName("dev.thaw." + type));
    }

    @Test
    void aLedgerOfFormat2OpensAndIsWrittenInFormat3() throws IOException {
        ObjectNode expected = sample("/format-2.json", "ledger").deepCopy();
        Ledger ledger = VersionedJson.read(expected.toString().getBytes(UTF_8), Ledger.class);
        expected.put("format", 3).withObject("/value/proof").put("doubtedBy", 0);

        assertThat(Json.MAPPER.readTree(VersionedJson.write(ledger))).isEqualTo(expected);
        assertRoundTrip(sample("/evidence.json", "ledger"), Ledger.class);
    }

    @Test
    void whatTheGateKnowsOfStartsAndViewsIsWrittenAsItWasRead() throws IOException {
        assertRoundTrip(sample("/evidence.json", "started"), Instant.class);
        assertRoundTrip(sample("/evidence.json", "inputs"), SourceInputs.class);
    }

    @ParameterizedTest
    @CsvSource({
        "sink-clickhouse, protocol.progress.ClickHouseProgress",
        "snapshot, protocol.progress.SnapshotPlan",
        "split, protocol.progress.SplitProgress",
        "split.claim, protocol.progress.SplitProgress$Holder"
    })
    void whatSplitsAndInsertsStoreIsWrittenAsItWasRead(String name, String type) throws Exception {
        assertRoundTrip(sample("/format-3.json", name), Class.forName("dev.thaw." + type));
    }

    @ParameterizedTest
    @CsvSource({"snapshot-1", "snapshot"})
    void anEarlierSnapshotPlanOpensWithNoScan(String name) throws IOException {
        ObjectNode expected = sample("/format-2.json", name).deepCopy();
        SnapshotPlan plan = VersionedJson.read(expected.toString().getBytes(UTF_8), SnapshotPlan.class);
        expected.put("format", 3).withObject("/value").putNull("scan").put("feedsViews", false);

        assertThat(Json.MAPPER.readTree(VersionedJson.write(plan))).isEqualTo(expected);
    }

    @Test
    void anEarlierAttemptOpensWithItsOutcomeUnknown() throws IOException {
        ClickHouseProgress sink = VersionedJson.read(
                sample("/format-2.json", "sink-clickhouse").toString().getBytes(UTF_8), ClickHouseProgress.class);
        SplitProgress split =
                VersionedJson.read(sample("/format-2.json", "split").toString().getBytes(UTF_8), SplitProgress.class);

        InsertAttempt insert = new InsertAttempt("text", AT, InsertAttempt.Outcome.UNKNOWN, AT, 7);
        assertThat(sink)
                .isEqualTo(new ClickHouseProgress(
                        new ClickHouseProgress.SinkOffsets(Positions.of(1), 2),
                        new ClickHouseProgress.SinkOffsets(Positions.of(3), 4),
                        new ClickHouseProgress.Attempt(
                                new ClickHouseProgress.SinkOffsets(Positions.of(5), 6), insert, "text"),
                        8,
                        9));
        assertThat(split)
                .isEqualTo(new SplitProgress(
                        1,
                        new BacklogOutput(2, 3, 4),
                        new InsertAttempt("text", AT, InsertAttempt.Outcome.UNKNOWN, null, 0),
                        0,
                        true));
    }

    @Test
    void theRelaysProgressOfFormat1Opens() throws IOException {
        RelayProgress.Layout layout = new RelayProgress.Layout(true, Map.of());

        assertThat(VersionedJson.read(
                        sample("/format-2.json", "relay-1").toString().getBytes(UTF_8), RelayProgress.class))
                .isEqualTo(new RelayProgress(
                        "events", "id", Map.of(0, 9L), Map.of(0, 4L), 5, 1, "waiting", null, "overlap", 0, layout));
    }

    @ParameterizedTest
    @CsvSource({
        "bridge, protocol.progress.BridgeProgress",
        "dead-letter, protocol.deadletter.DeadLetter$Label",
        "reading, protocol.parity.ParityEvent"
    })
    void anOffsetOfFormat2OpensWithNoStampAndOneOfFormat3WithIt(String name, String type) throws Exception {
        ObjectNode earlier = sample("/format-2.json", name).deepCopy();
        Object value = VersionedJson.read(earlier.toString().getBytes(UTF_8), Class.forName("dev.thaw." + type));

        assertThat(Json.MAPPER.readTree(VersionedJson.write(value))).isEqualTo(earlier.put("format", 3));
        assertRoundTrip(sample("/format-3.json", name), Class.forName("dev.thaw." + type));
    }

    /** Producers in any language read it. */
    @Test
    void theForwardersProgressIsWrittenAsItWas() throws IOException {
        assertRoundTrip(sample("/format-1.json", "forwarder"), ForwarderProgress.class);
    }

    @ParameterizedTest
    @CsvSource({"1, defined", "1, transition", "1, repair", "1, resolved", "2, revised", "2, defined", "2, encodings"})
    void aControlRecordOfAnyFormatOpensWhole(int file, String name) throws IOException {
        JsonNode stored = sample("/format-" + file + ".json", name);

        ControlRecord entry = VersionedJson.read(
                stored.toString().getBytes(UTF_8), ControlRecord.class, ControlLog.FORMAT.intValue());

        assertThat(Json.MAPPER.readTree(VersionedJson.write(entry)).get("value"))
                .isEqualTo(stored.get("value"));
    }

    private JsonNode sample(String file, String name) throws IOException {
        return Json.MAPPER.readTree(getClass().getResource(file).openStream()).get(name);
    }

    private static void assertRoundTrip(JsonNode stored, Class<?> type) throws IOException {
        Object value = VersionedJson.read(stored.toString().getBytes(UTF_8), type);
        assertThat(Json.MAPPER.readTree(VersionedJson.write(value))).isEqualTo(stored);
    }

    @Test
    void recordsAndChunksOfFormat1Open() {
        ChangeDecoder decoder = new ChangeDecoder(
                TABLE, 1, new SchemaRegistry(new Environment(Map.of("SCHEMA_REGISTRY_URL", "http://127.0.0.1:1"))));
        List<Write> writes = new ArrayList<>();

        decoder.readChunk(
                HexFormat.of()
                        .parseHex("01000000018c8080808080801082801800020e0202ed0280fef5f4ddc7e09630020e7b2261223a317d"),
                writes::add);

        assertThat(writes).containsExactly(new Write(TABLE.identityOf(ROW), ROW, CHECKPOINT.version(1)));
        assertThat(decoder.decode(
                        HexFormat.of().parseHex("0000000001020e020e0202ed0280fef5f4ddc7e09630020e7b2261223a317d"),
                        new RecordHeaders()))
                .isEqualTo(new Change(TABLE.identityOf(ROW), ROW));
        assertThat(CHECKPOINT.version(1)).hasToString("83076749736557352736952383525027841");
    }

    @Test
    void aLaterFormatIsRefused() {
        assertThatThrownBy(() -> VersionedJson.read("{\"format\": 2, \"value\": [0]}".getBytes(UTF_8), Positions.class))
                .hasMessageContaining("Upgrade Thaw");
    }
}
