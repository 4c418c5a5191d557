package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RealSnowflake.STAND_IN)
class AdviseTest extends ScenarioTest {
    private static final String BY_YEAR_AND_PRIORITY = """
            SELECT SUM(TOTAL) FROM $S.SHUFFLED o
            WHERE o.PLACED >= '2021-01-01' AND o.PLACED < DATEADD(YEAR, 1, '2021-01-01'::DATE) AND PRIORITY = 'P2'""";

    /** One test, since the second half gives the whole account a history. */
    @Test
    void aShuffledTableGetsAKeyThatSkipsMostGranules() throws IOException {
        it.snowflake("""
                CREATE TABLE $S.SHUFFLED CLUSTER BY (TO_DATE(SHIPPED)) AS
                SELECT SEQ8() AS ID,
                       DATEADD(DAY, UNIFORM(0, 2556, RANDOM()), '2018-01-01'::DATE) AS PLACED,
                       DATEADD(HOUR, UNIFORM(0, 60000, RANDOM()), '2018-01-01'::TIMESTAMP_NTZ) AS SHIPPED,
                       'P' || UNIFORM(1, 5, RANDOM()) AS PRIORITY,
                       NULLIF(UNIFORM(1, 9, RANDOM()), 9) AS CLERK,
                       UNIFORM(1::FLOAT, 500::FLOAT, RANDOM()) AS TOTAL
                FROM TABLE(GENERATOR(ROWCOUNT => 200000))""");
        assertThat(advise().exits(3).out()).contains("Nothing was measured", "--queries FILE");

        String queries = Files.writeString(
                        directory.resolve("queries.sql"), it.expand(BY_YEAR_AND_PRIORITY + ";\nNOT SQL;"))
                .toString();
        JsonNode advice = advise("--queries", queries, "--json").exits(0).json();

        JsonNode before = advice.at("/trial/before");
        JsonNode after = advice.at("/trial/after");
        assertThat(before.get("granulesRead").asDouble()).isGreaterThan(20);
        assertThat(after.get("granulesRead").asDouble())
                .isBetween(1.0, after.get("granules").asDouble() / 6);
        assertThat(after.get("bytesRead").asLong())
                .isBetween(1L, before.get("bytesRead").asLong() / 4);
        assertThat(after.get("depth").asDouble()).isLessThan(before.get("depth").asDouble() / 2);
        assertThat(advice.at("/trial/candidates/1/orderBy")).hasToString("[\"SHIPPED\"]");
        assertThat(advice.get("unparsedQueries").asInt()).isEqualTo(1);
        assertThat(advice.at("/worth/tests").findValuesAsText("holds"))
                .containsExactly("false", "null", "null", "true", "null");
        assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEmpty();

        writeHistory();
        it.config("tables: [{source: $S.SHUFFLED, target: $C.shuffled, key: [ID], orderBy: [shipped]}]");
        assertThat(advise("--sample", "20000").exits(0).out().replaceAll(" +", " "))
                .contains(
                        "read at least hourly yes 40.0 reads a day",
                        "updated at most three times a day no 4.0 hours",
                        "Credits for reclustering in 30 days: 2.5.",
                        "CLERK no: it has NULLs",
                        "SHIPPED today",
                        "orderBy: [PRIORITY, PLACED]",
                        "CLUSTER BY (PRIORITY, PLACED)",
                        "can never be NULL");
    }

    /** Plain tables with the columns of Snowflake's views, which the stand-in lacks. The slow queries are the rarer. */
    private void writeHistory() {
        String thisTable = "'THAW_TEST' AS DATABASE_NAME, UPPER('$C') AS SCHEMA_NAME, 'SHUFFLED' AS TABLE_NAME";
        it.snowflake("""
                CREATE DATABASE SNOWFLAKE; CREATE SCHEMA SNOWFLAKE.ACCOUNT_USAGE; USE SCHEMA SNOWFLAKE.ACCOUNT_USAGE;
                CREATE TABLE QUERY_HISTORY AS
                SELECT IFF(SLOW, $$ %1$s$$,
                           $$ SELECT * FROM shuffled WHERE YEAR(shipped) = 2020 AND clerk IN (1, 2) AND shipped > '2020-06-01' AND id < 9$$) AS QUERY_TEXT,
                       SLOW::VARCHAR AS QUERY_PARAMETERIZED_HASH, IFF(SLOW, 90000, 1) AS TOTAL_ELAPSED_TIME, 'SELECT' AS QUERY_TYPE,
                       'SUCCESS' AS EXECUTION_STATUS, '' AS QUERY_TAG, CURRENT_TIMESTAMP() AS START_TIME
                FROM (SELECT SEQ4() < 200 AS SLOW FROM TABLE(GENERATOR(ROWCOUNT => 1200)));
                CREATE TABLE TABLE_DML_HISTORY AS
                SELECT %2$s, DATEADD(HOUR, -SEQ4(), CURRENT_TIMESTAMP()) AS START_TIME FROM TABLE(GENERATOR(ROWCOUNT => 120));
                CREATE TABLE AUTOMATIC_CLUSTERING_HISTORY AS
                SELECT %2$s, CURRENT_TIMESTAMP() AS START_TIME, 2.5 AS CREDITS_USED""".formatted(it.expand(BY_YEAR_AND_PRIORITY), thisTable));
    }

    private Result advise(String... options) {
        return it.thaw(
                Stream.concat(Stream.of("advise", it.expand("$S.SHUFFLED"), "--database", it.name), Stream.of(options))
                        .toArray(String[]::new));
    }
}
