package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.Bucket;
import dev.thaw.clickhouse.insert.StagedLoad;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import dev.thaw.snowflake.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Ordinary values of every type, in each kind of ClickHouse type that it may have, with and without {@code NOT NULL}. */
final class StagedTypes {
    /** @param targets besides the default one */
    private record Kind(String type, String one, String other, List<String> targets) {}

    private static final List<Kind> KINDS = List.of(
            kind("NUMBER(9,0)", "7", "100", "Int8", "UInt8", "Int64", "UInt64", "Int128", "UInt128", "Decimal(9, 0)"),
            kind("NUMBER(38,0)", "-7", "123456", "Int32", "Int128", "Decimal(18, 0)"),
            kind("NUMBER(12,2)", "19.90", "-0.50", "Decimal(9, 1)", "Decimal(38, 2)"),
            kind("NUMBER(38,10)", "3", "-4", "Int16", "Decimal(9, 2)"),
            kind("FLOAT", "0.5", "-1024.25", "Float32"),
            kind("VARCHAR", "'plain'", "'text'", "LowCardinality(String)"),
            kind("BINARY", "TO_BINARY('01', 'HEX')", "TO_BINARY('CAFE', 'HEX')"),
            kind("BOOLEAN", "TRUE", "FALSE"),
            kind("DATE", "'2024-02-29'", "'1970-01-02'", "Date", "DateTime64(0)", "DateTime64(3)", "String"),
            kind("DATE", "'1900-01-01'", "'2299-12-31'", "Date32"),
            kind("DATE", "'1969-12-31'", "'2149-06-07'", "Date32"),
            kind("DATE", "'1970-01-01'", "'2149-06-06'", "Date"),
            kind("TIME(3)", "'08:15:30'", "'23:00:00.250'"),
            kind("TIMESTAMP_NTZ(0)", "'2024-02-29 08:15:30'", "'2100-01-01'", "DateTime", "DateTime('Asia/Tokyo')"),
            kind("TIMESTAMP_NTZ(9)", "'2024-02-29 08:15:30.5'", "'1960-01-01'", "DateTime64(3)", "String"),
            kind("TIMESTAMP_LTZ(6)", "'2024-02-29 08:15:30'", "'2024-07-01'", "DateTime", "String"),
            kind("TIMESTAMP_TZ(3)", "'2024-02-29 08:15:30+02:00'", "'2024-07-01 00:00:00-07:00'", "DateTime", "String"),
            kind("UUID", "'c73d9175-0a1d-48c6-8d30-df165461328b'", "'00000000-0000-4000-8000-000000000001'"),
            json("VARIANT", "{\"a\":1}", "2"),
            json("OBJECT", "{\"a\":1}", "{}"),
            json("ARRAY", "[1]", "[]"),
            json("ARRAY(NUMBER)", "[1]", "[2,3]"),
            json("OBJECT(a VARCHAR)", "{\"a\":\"x\"}", "{\"a\":\"y\"}"),
            json("MAP(VARCHAR, NUMBER)", "{\"a\":1}", "{}"),
            json("VECTOR(FLOAT, 2)", "[1.5,2]", "[0.1,-3]"),
            json("VECTOR(INT, 2)", "[1,2]", "[0,-3]"),
            kind("GEOGRAPHY", "TO_GEOGRAPHY('POINT(1 2)')", "TO_GEOGRAPHY('POINT(3 4)')"),
            kind("GEOMETRY", "TO_GEOMETRY('POINT(1 2)')", "TO_GEOMETRY('POINT(3 4)')"));

    private final List<String> declarations = new ArrayList<>();
    private final StringJoiner settings = new StringJoiner(", ", "{", "}");
    private final List<StringJoiner> rows = List.of(select(1), select(2), select(3));

    private StagedTypes() {
        for (Kind kind : KINDS) {
            add(kind, "");
            kind.targets.forEach(target -> add(kind, target));
        }
    }

    /** Has ClickHouse read one unloaded file, with no role running. */
    static void loadUnchanged(Scenario it) {
        StagedTypes all = new StagedTypes();
        it.snowflake("CREATE TABLE $S.T (ID INTEGER NOT NULL, " + String.join(", ", all.declarations) + ")");
        all.rows.forEach(row -> it.snowflake("INSERT INTO $S.T " + row));
        Table table = it.config("tables: [{source: $S.T, target: $C.t, key: [ID], writers: snowflake, columns: "
                        + all.settings + "}]")
                .init()
                .table();
        Snowflake snowflake = it.closeLater(new Snowflake(it.environment, "test"));
        ClickHouse clickhouse = it.closeLater(new ClickHouse(it.environment, "test"));
        Stage stage = new Stage(snowflake, SourceName.parse(it.expand("$S.UNLOAD")));
        Checkpoint at = new Checkpoint(1, new SourceOffset(snowflake.now(), Positions.start(0), ""), 0);

        var unload = new SnapshotPlan.Unload(
                stage.name(),
                stage.url() + "types/",
                table.columns().size(),
                stage.unload(table, at.time(), 0, "types/"));
        StagedLoad load = new StagedLoad(
                clickhouse, table, Bucket.of(it.environment, unload.url()), SnapshotPlan.of(at, unload), 0);
        load.all().send(it.name, clickhouse.now().plusSeconds(60));

        Slice whole = Slice.of(Minutes.ALL);
        List<Row> unloaded =
                new SourceTable(snowflake, table).rows(at.time(), whole).toList();
        assertThat(new TargetTable(clickhouse, table).rows(at, whole).toList())
                .map(Write::row)
                .hasSize(3)
                .containsExactlyInAnyOrderElementsOf(unloaded);
        assertThat(load.find().landed()).isEqualTo(3);
    }

    /** @param target empty for the default */
    private void add(Kind kind, String target) {
        String orNull =
                target.startsWith("LowCardinality") ? "LowCardinality(Nullable(String))" : "Nullable(" + target + ")";
        add(kind, kind.type + " NOT NULL", target, kind.one);
        add(kind, kind.type, target.isEmpty() ? "" : orNull, "NULL");
    }

    private void add(Kind kind, String type, String target, String third) {
        String name = "V" + declarations.size();
        declarations.add(name + " " + type);
        if (!target.isEmpty()) {
            settings.add(name + ": {type: \"" + target + "\"}");
        }
        rows.get(0).add(kind.one);
        rows.get(1).add(kind.other);
        rows.get(2).add(third);
    }

    private static StringJoiner select(int id) {
        return new StringJoiner(", ").add("SELECT " + id);
    }

    private static Kind kind(String type, String one, String other, String... targets) {
        return new Kind(type, one, other, List.of(targets));
    }

    private static Kind json(String type, String one, String other) {
        return kind(type, "PARSE_JSON('" + one + "')::" + type, "PARSE_JSON('" + other + "')::" + type);
    }
}
