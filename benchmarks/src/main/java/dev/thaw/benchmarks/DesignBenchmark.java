package dev.thaw.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.SourcePattern;
import dev.thaw.operations.plan.Plan;
import dev.thaw.queries.sql.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The disk and the reads of a table of orders as {@code plan} designs it, beside one that is designed by hand. */
final class DesignBenchmark {
    private static final String ORDERS = """
            CREATE DATABASE SHOP;
            CREATE TABLE SHOP.PUBLIC.ORDERS (ID INTEGER, CUSTOMER_ID INTEGER, QTY INTEGER, AMOUNT NUMBER(12,2), STATUS VARCHAR,
                PLACED TIMESTAMP_NTZ, TAGS ARRAY, META VARIANT);
            INSERT INTO SHOP.PUBLIC.ORDERS
            SELECT SEQ8(), UNIFORM(1, 20000, RANDOM(1)), UNIFORM(1, 9, RANDOM(2)), UNIFORM(100, 50000, RANDOM(3)) / 100,
                DECODE(UNIFORM(1, 10, RANDOM(4)), 1, 'new', 2, 'paid', 3, 'returned', 'shipped'),
                DATEADD(SECOND, SEQ8() * 150 + UNIFORM(0, 149, RANDOM(5)), '2024-01-01'::TIMESTAMP_NTZ),
                DECODE(UNIFORM(1, 4, RANDOM(6)), 1, [], 2, ['gift'], 3, ['sale'], ['gift', 'sale']),
                {'channel': DECODE(UNIFORM(1, 3, RANDOM(7)), 1, 'web', 2, 'app', 'store'),
                 'rating': UNIFORM(10, 50, RANDOM(8)) / 10, 'store': UNIFORM(1, 500, RANDOM(9))}
            FROM TABLE(GENERATOR(ROWCOUNT => %s))""";

    private static final String EXTRACT = """
                extract:
                  channel: {from: "META:channel", type: LowCardinality(String)}
                  rating: {from: "META:rating", type: Float32}
                  tags: {from: TAGS, type: Array(LowCardinality(String))}
            """;

    /** As small as today's values allow. It has no JSON text, no NULL and no versions, so it could take no update. */
    private static final String BY_HAND = """
            CREATE TABLE by_hand (
                id UInt32 CODEC(Delta, ZSTD), customer_id UInt32 CODEC(T64, ZSTD), qty UInt8 CODEC(ZSTD), amount Decimal(9, 2) CODEC(T64, ZSTD),
                status LowCardinality(String) CODEC(ZSTD), placed DateTime('UTC') CODEC(Delta, ZSTD), tags Array(LowCardinality(String)) CODEC(ZSTD),
                channel LowCardinality(String) CODEC(ZSTD), rating Float32 CODEC(ZSTD), store UInt16 CODEC(T64, ZSTD))
            ENGINE = MergeTree ORDER BY placed
            AS SELECT id, customer_id, qty, amount, status, placed, tags, channel, rating, JSONExtractUInt(meta, 'store') FROM extracted""";

    private static final Map<String, String> QUERIES = new TreeMap<>(Map.of(
            "revenueByMonth",
                    "SELECT toStartOfMonth(placed) AS month, sum(amount) FROM %s GROUP BY month ORDER BY month",
            "ratingByChannelInJune",
                    "SELECT channel, round(avg(rating), 4) FROM %s WHERE placed >= '2024-06-01' AND placed < '2024-07-01' GROUP BY channel ORDER BY channel",
            "giftsByStatus",
                    "SELECT status, sum(qty) FROM %s WHERE has(tags, 'gift') GROUP BY status ORDER BY status"));

    private DesignBenchmark() {}

    static Map<String, Object> run(Rig rig, long rows) {
        Script.statements(ORDERS.formatted(rows)).forEach(rig.snowflake::execute);
        String plan = Plan.of(rig.environment, List.of(SourcePattern.parse("SHOP.*")))
                .config()
                .orElseThrow();
        migrate(rig, "planned", plan);
        migrate(rig, "extracted", plan.replace("    columns:\n", EXTRACT + "    columns:\n"));
        rig.clickhouse.execute(BY_HAND);

        Map<String, Object> figures = new LinkedHashMap<>(Map.of("rows", rows));
        figures.put(
                "diskBytes",
                new TreeMap<>(Map.of(
                        "byHand",
                        disk(rig, "by_hand"),
                        "planned",
                        disk(rig, "planned_versions"),
                        "withExtract",
                        disk(rig, "extracted_versions"))));
        QUERIES.forEach((name, query) -> {
            JsonNode byHand = ask(rig, query.formatted("by_hand"));
            JsonNode planned = ask(rig, query.formatted("extracted"));
            Rig.require(byHand.get("data").equals(planned.get("data")), "The answers to " + name + " differ");
            figures.put(
                    name + "BytesRead",
                    new TreeMap<>(Map.of(
                            "byHand",
                            byHand.at("/statistics/bytes_read").asLong(),
                            "withExtract",
                            planned.at("/statistics/bytes_read").asLong())));
        });
        return figures;
    }

    private static void migrate(Rig rig, String name, String plan) {
        String yaml = "http: {port: 0}\n"
                + plan.replace("name: shop", "name: " + name).replace("shop_public.orders", "default." + name);
        Path config = Rig.unchecked(() -> Files.writeString(rig.directory.resolve(name + ".yaml"), yaml));
        try (Trial trial = new Trial(rig, config)) {
            trial.start(RoleName.values());
            Rig.require(trial.verify().equal(), "The warehouses differ");
        }
    }

    /** Once it is merged, as it would be in time. */
    private static long disk(Rig rig, String table) {
        rig.clickhouse.execute("OPTIMIZE TABLE " + table + " FINAL");
        return rig.clickhouse
                .one("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'default' AND table = '"
                        + table + "'")
                .asLong();
    }

    private static JsonNode ask(Rig rig, String query) {
        String answer = String.join(
                "\n",
                rig.clickhouse
                        .lines(query + " SETTINGS use_query_condition_cache = 0 FORMAT JSONCompact")
                        .toList());
        return Rig.unchecked(() -> Json.MAPPER.readTree(answer));
    }
}
