package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.ReadersView;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The table that readers get. */
class TargetDesignTest extends ScenarioTest {
    private static final String CONFIG = """
            tables:
              - source: $S.TRIPS
                target: $C.trips
                key: [ID]
                writers: snowflake
                columns: {SEEN: {codec: "%s"}}
                extract:
                  rating: {from: "META:driver.rating", type: Nullable(Float64)}
                  tags: {from: TAGS, type: Array(String)}
            """;
    private static final String CODECS = "Delta, ZSTD(3)";

    private void trips() {
        it.snowflake("""
                CREATE TABLE $S.TRIPS (
                    ID INTEGER AUTOINCREMENT NOT NULL COMMENT 'The trip''s number', QTY INTEGER DEFAULT 5, HASH INTEGER, FARE NUMBER(8,2) DEFAULT 2.50,
                    STATE VARCHAR DEFAULT 'it''s new', SEEN TIMESTAMP_NTZ DEFAULT CURRENT_TIMESTAMP(), META VARIANT, TAGS ARRAY) COMMENT = 'All trips';
                INSERT INTO $S.TRIPS (QTY, HASH, META, TAGS) SELECT 2, 4000000000000000000, PARSE_JSON('{"driver":{"rating":4.5},"stops":[{"a.b":7}]}'), ['x', 'y'];
                INSERT INTO $S.TRIPS (HASH) VALUES (1)""");
    }

    /** As the end of a backfill does. */
    private void openView() {
        try (ClickHouse clickhouse = it.context().clickhouse("test")) {
            new ReadersView(clickhouse, it.table()).open();
        }
    }

    private String column(String field, String name) {
        return it.clickhouse("SELECT %s FROM system.columns WHERE database = '$C' AND table = 'trips' AND name = '%s'"
                .formatted(field, name));
    }

    @Test
    void plainQueriesOfTheViewGiveSnowflakesAnswers() {
        trips();
        it.config(CONFIG.formatted(CODECS)).migrate().clickhouse("SYSTEM STOP MERGES $C.trips");
        it.snowflake("UPDATE $S.TRIPS SET QTY = 6 WHERE ID = 2; UPDATE $S.TRIPS SET QTY = 3 WHERE ID = 1");
        it.verifyEqual();

        assertThat(it.clickhouse("SELECT sum(qty), sum(qty) / count() FROM $C.trips_current"))
                .isEqualTo("9\t4.5");
        assertThat(it.clickhouse("SELECT * EXCEPT (seen, meta) FROM $C.trips_current WHERE id = 1"))
                .isEqualTo("1\t3\t4000000000000000000\t2.5\tit\\'s new\t[\"x\",\"y\"]\t4.5\t['x','y']");
        assertThat(it.clickhouse("SELECT * FROM $C.trips LIMIT 1").split("\t")).hasSize(8);
        assertThat(Stream.of("id", "qty", "hash").map(name -> column("type", name)))
                .containsExactly("Int64", "Nullable(Int64)", "Nullable(Int128)");
    }

    @Test
    void commentsDefaultsAndCodecsCarryOverAndInitBringsThemUpToDate() {
        trips();
        it.config(CONFIG.formatted(CODECS)).init().clickhouse("INSERT INTO $C.trips (id) VALUES (9)");

        assertThat(it.clickhouse("SELECT qty, fare, state, seen > now() - 600 FROM $C.trips"))
                .isEqualTo("5\t2.5\tit\\'s new\t1");
        assertThat(column("comment", "id")).isEqualTo("The trip\\'s number");
        assertThat(it.clickhouse("SELECT comment FROM system.tables WHERE database = '$C' AND name = 'trips'"))
                .isEqualTo("All trips");
        assertThat(Stream.of("seen", "_version").map(name -> column("compression_codec", name)))
                .containsExactly("CODEC(Delta(8), ZSTD(3))", "CODEC(ZSTD(3))");
        assertThat(it.thaw("init").exits(0).out()).contains("was set up already");

        it.clickhouse("INSERT INTO $C.trips (id, meta) VALUES (10, '{\"stops\":[{\"a.b\":7}]}')");
        it.config(CONFIG.formatted("LZ4") + "      stop: {from: 'meta:stops[0].\"a.b\"', type: UInt8}")
                .init();
        openView();
        assertThat(it.clickhouse("SELECT stop FROM $C.trips_current WHERE id = 10"))
                .isEqualTo("7");
        assertThat(column("compression_codec", "seen")).isEqualTo("CODEC(LZ4)");
    }

    @Test
    void anExtractedValueThatIsMissingOrOfAnotherTypeIsNullAndAnEarlierColumnKeepsItsType() {
        trips();
        String config = CONFIG.formatted(CODECS) + """
                      n: {from: "META:n", type: UInt8}
                      word: {from: "META:word", type: LowCardinality(String)}
                      list: {from: "META:list", type: Array(Nullable(Int8))}
                """;
        it.config(config).init().clickhouse("""
                INSERT INTO $C.trips (id, meta) VALUES (1, '{"n":0,"word":""}'), (2, '{"n":"many"}'), (3, '{"n":2.5}'),
                    (4, '{"list":[1,"x"]}')""");
        openView();
        assertThat(it.clickhouse("SELECT toString((n, word, list)) FROM $C.trips_current ORDER BY id FORMAT TSVRaw")
                        .lines())
                .containsExactly("(0,'',[])", "(NULL,NULL,[])", "(NULL,NULL,[])", "(NULL,NULL,[1,NULL])");

        it.clickhouse("""
                ALTER TABLE $C.trips DROP COLUMN n;
                ALTER TABLE $C.trips ADD COLUMN n UInt8 MATERIALIZED JSONExtract(ifNull(meta, ''), 'n', 'UInt8') COMMENT 'From META:n'""");
        it.init();
        assertThat(column("type", "n")).isEqualTo("UInt8");
    }

    @Test
    void aSettingThatIsWrongOrAViewOfTheUsersStopsInitBeforeItChangesAnything() {
        trips();
        String good = CONFIG.formatted(CODECS);
        Map<String, String> complaints = Map.of(
                CONFIG.formatted("ZSTD)) AS SELECT 1 --"), "has the codec",
                good.replace("Array(String)", "'UInt8, x UInt8'"), "a type that ClickHouse cannot take from JSON",
                good.replace("META:driver.rating", "META:driver..rating"), "Write that like COLUMN:key.key[0]",
                good.replace("META:driver.rating", "STATE"), "and not JSON",
                good.replace("rating:", "qty:"), "that name is taken");
        complaints.forEach((config, complaint) -> {
            Result init = it.config(config).thaw("init").exits(2);
            assertThat(init.err() + init.out()).contains(complaint);
        });

        it.clickhouse("CREATE VIEW $C.trips_current AS SELECT 'mine'");
        Result taken = it.config(good).thaw("init").exits(1);

        assertThat(taken.err() + taken.out()).contains("Thaw needs that name for the readers' view");
        assertThat(it.clickhouse("SELECT * FROM $C.trips_current; SHOW TABLES FROM $C"))
                .isEqualTo("mine\ntrips_current");
    }
}
