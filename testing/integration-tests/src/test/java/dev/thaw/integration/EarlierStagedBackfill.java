package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.Bucket;
import dev.thaw.clickhouse.insert.StagedLoad;
import dev.thaw.json.Json;
import dev.thaw.model.Waiting;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.snowflake.ChangeTracking;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.Stage;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Begins a backfill of the orders through a stage, and stores its records as release 0.2.0 wrote them. The table makes one file. */
final class EarlierStagedBackfill {
    private final Scenario it;
    private final Table table;
    private final Snowflake snowflake;
    private final Stage stage;
    private final Checkpoint target;
    private SnapshotPlan.Unload unload;

    EarlierStagedBackfill(Scenario it) {
        this.it = it;
        table = it.table();
        snowflake = it.closeLater(new Snowflake(it.environment, "test"));
        stage = new Stage(snowflake, SourceName.parse(it.expand("$S.UNLOAD")));
        String created = new ChangeTracking(snowflake, table, null).facts().createdOn();
        target = new Checkpoint(1, new SourceOffset(snowflake.now(), Positions.start(table.partitions()), created), 0);
        unload = new SnapshotPlan.Unload(stage.name(), "", 0, List.of());
    }

    EarlierStagedBackfill unload() {
        String folder =
                it.topics().stageFolder(it.context().control(table).defined().topicIds()) + "earlier/";
        unload = new SnapshotPlan.Unload(
                stage.name(),
                stage.url() + folder,
                table.columns().size(),
                stage.unload(table, target.time(), 0, folder));
        return this;
    }

    EarlierStagedBackfill loadTheFile() {
        ClickHouse clickhouse = it.closeLater(new ClickHouse(it.environment, "test"));
        new StagedLoad(clickhouse, table, Bucket.of(it.environment, unload.url()), SnapshotPlan.of(target, unload), 0)
                .all()
                .send(it.name, clickhouse.now().plusSeconds(60));
        storeSplit(rows(), "null", "true");
        return this;
    }

    EarlierStagedBackfill loadHalfOfTheFile() {
        loadTheFile();
        it.clickhouse("""
                SYSTEM START MERGES $C.orders;
                ALTER TABLE $C.orders DELETE WHERE id % 2 = 0 SETTINGS mutations_sync = 1;
                SYSTEM STOP MERGES $C.orders""");
        storeSplit(0, """
                {"token": "%s", "deadline": "%s"}""".formatted(it.name, target.time()), "false");
        return this;
    }

    void storePlan(String state) {
        String offset = """
                {"time": "%s", "positions": %s, "tableCreated": "%s"}""".formatted(
                        target.time(), json(target.positions()), target.offset().tableCreated());
        String checkpoint = """
                {"number": 1, "moment": %s, "backlogEnd": 0}""".formatted(offset);
        store("snapshot", 1, """
                {"state": "%s", "target": %s, "slices": [], "unload": %s}""".formatted(state, checkpoint, json(unload)));
        store("bridge", 2, """
                {"first": %s, "checkpoint": null, "window": {"target": %s, "done": 0, "total": %s, "afterCutover": false, "startedAt": "%s"},
                 "issued": 1, "backlogEnd": 0, "backfillEnd": null, "shippedRows": 0, "deadLetters": 0, "repaired": -1,
                 "foreignWrites": {"count": 0, "last": null, "key": null}, "held": null, "notice": null}""".formatted(offset, checkpoint, rows(), target.time()));
    }

    private void storeSplit(long done, String load, String finished) {
        store("split.0", 1, """
                {"done": %s, "output": {"rows": 0, "deadLetters": 0, "end": 0}, "load": %s, "finished": %s}""".formatted(done, load, finished));
    }

    private long rows() {
        return unload.files().stream().mapToLong(StagedFile::rows).sum();
    }

    private static String json(Object value) {
        return Json.MAPPER.valueToTree(value).toString();
    }

    private void store(String key, int format, String value) {
        String json = "{\"format\": %s, \"value\": %s}".formatted(format, value);
        Waiting.result(it.context()
                .kafka()
                .send(new ProducerRecord<>(it.topics().state(), 0, key.getBytes(UTF_8), json.getBytes(UTF_8))));
    }
}
