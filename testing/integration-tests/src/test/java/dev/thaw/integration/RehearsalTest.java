package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.sandbox.Sandbox;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In a sandbox of its own, which has an S3 server and in which nothing else makes topics. */
@Tag("slow")
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class RehearsalTest {
    private static final String STAGED =
            "tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], stage: $S.UNLOAD}]";

    @TempDir
    private static Path directory;

    private static Sandbox sandbox;
    private Scenario it;

    @BeforeAll
    static void startSandbox() {
        sandbox = Sandbox.start(directory.resolve("sandbox"), Sandbox.Extra.OBJECT_STORE);
    }

    @AfterAll
    static void stopSandbox() {
        sandbox.close();
    }

    @BeforeEach
    void begin() {
        it = new Scenario(directory, new Environment(sandbox.environment()))
                .orders()
                .insertOrders(3);
        it.snowflake(
                "CREATE STAGE $S.UNLOAD URL = 's3://sandbox/$C/'; GRANT SELECT ON FUTURE TABLES IN SCHEMA $S TO ROLE READER");
    }

    @AfterEach
    void nothingIsLeft() throws Exception {
        try (Scenario ending = it) {
            Admin admin = ending.context().kafka().admin();
            assertThat(Waiting.result(admin.listTopics().names())).noneMatch(topic -> topic.contains(it.name));
            assertThat(Waiting.result(admin.listGroups().all()))
                    .noneMatch(group -> group.groupId().contains(it.name));
            assertThat(
                            it.snowflake(
                                    "SELECT TABLE_NAME FROM THAW_TEST.INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = UPPER('$C')"))
                    .isEqualTo("ORDERS");
            assertThat(it.snowflake("SELECT COUNT(*) FROM $S.ORDERS; LIST '@$S.UNLOAD'"))
                    .isEqualTo("3");
            assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEmpty();
            assertThat(directory.resolve("sandbox/registry/schemas.json"))
                    .satisfiesAnyOf(
                            file -> assertThat(file).doesNotExist(),
                            file -> assertThat(file).content(UTF_8).doesNotContain(it.name));
        }
    }

    @Test
    void itPassesAndItsReportHasVersionsAndNoSecret() {
        Result result = it.config(STAGED).thaw("check", "--rehearse").exits(0);

        assertThat(result.out())
                .contains(
                        "ClickHouse: 26.",
                        "Snowflake: 9.0.0",
                        "Kafka: 1 broker",
                        "ok      Migration: backfill through the stage",
                        "ok      Migration: rollback")
                .doesNotContain("skipped");
        sandbox.environment().forEach((name, value) -> {
            if (name.matches(".*(PASSWORD|SECRET).*")) {
                assertThat(result.toString()).doesNotContain(value);
            }
        });
    }

    @Test
    void aRoleThatMayOnlyMakeTablesSkipsWhatNeedsMore() {
        JsonNode report = it.withOnly("SELECT")
                .thaw("check", "--rehearse", "--json")
                .exits(0)
                .json();

        assertThat(report.get("checks")
                        .valueStream()
                        .filter(check -> check.get("status").asText().equals("NOT_TRIED"))
                        .map(check -> check.get("check").asText()))
                .containsExactly("Time Travel and the change token of views", "projection policies are listed");
    }

    @Test
    void aRoleThatMayMakeNoTableIsToldSoOnce() {
        it.withOnly("SELECT").snowflake("REVOKE CREATE TABLE ON SCHEMA $S FROM ROLE $C_THAW");

        assertThat(it.thaw("check", "--rehearse").exits(2).out())
                .containsOnlyOnce("FAILED")
                .contains("Insufficient privileges to operate on schema");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Snowflake: repeatable reads", "Migration: init", "Migration: cutover"})
    void ctrlCEndsIt(String step) throws Exception {
        try (ThawProcess rehearsal = new ThawProcess(it, "check", "--rehearse")) {
            eventually()
                    .pollInterval(Duration.ofMillis(50))
                    .until(() -> rehearsal.output().contains(step));
            // A child of a process that runs in the background ignores SIGINT. The JVM treats the two alike.
            rehearsal.signal("TERM");

            assertThat(rehearsal.exitCode()).isEqualTo(143);
            assertThat(rehearsal.output())
                    .contains("ok      Kafka: removing the groups")
                    .doesNotContain("Migration: rollback");
        }
    }

    /** A way in which Snowflake might differ, and the check that must fail for it, with this cause. */
    private record Fault(String name, Rewrite rewrite, String check, String cause) {
        @Override
        public String toString() {
            return name;
        }
    }

    private record Rewrite(UnaryOperator<String> request, UnaryOperator<String> answer) {
        static final Rewrite NONE = new Rewrite(UnaryOperator.identity(), UnaryOperator.identity());

        Rewrite andThen(Rewrite next) {
            return new Rewrite(request.andThen(next.request)::apply, answer.andThen(next.answer)::apply);
        }
    }

    private static Rewrite requests(String regex, String replacement) {
        return new Rewrite(text -> text.replaceAll(regex, replacement), UnaryOperator.identity());
    }

    private static Rewrite answers(String regex, String replacement) {
        return new Rewrite(UnaryOperator.identity(), text -> text.replaceAll(regex, replacement));
    }

    /**
     * The checks do not depend on each other, so faults share a rehearsal unless one would hide or mimic another. The migration is
     * tried only if all checks pass, and stops at its first failure, so each of its faults is alone.
     */
    static Stream<List<Fault>> faults() {
        return Stream.of(
                mostFaults(),
                List.of(
                        new Fault(
                                "a view's token stands still",
                                requests("SYSTEM\\$LAST_CHANGE_COMMIT_TIME\\([^)]*_VIEW[^)]*\\)", "1"),
                                "Time Travel and",
                                "stayed the same"),
                        new Fault(
                                "cloud storage is out of reach",
                                answers("/chunks/", "/chunks/blocked"),
                                "a result from cloud storage",
                                "could not be fetched from cloud storage"),
                        new Fault(
                                "nanoseconds overflow",
                                requests("DATE_PART\\(EPOCH_NANOSECOND, ([^()]*)\\)", "MOD($0, 9223372036854775808)"),
                                "awkward values",
                                "9999-12-31 23:59:59.999999999\" came back"),
                        new Fault(
                                "a hidden table has another code",
                                answers("002003(?=.*_NONE)|(?<=_NONE.{0,99})002003", "002777"),
                                "error codes",
                                "missing or hidden"),
                        new Fault(
                                "a missing warehouse has another code",
                                answers("000606", "000666"),
                                "error codes",
                                "a missing warehouse")),
                List.of(new Fault(
                        "an unload has other types",
                        requests("(COPY INTO[^(]*\\(SELECT )(.*?) AS (\\w+), (.*?) AS ", "$1$2 AS $3, ROUND($4) AS "),
                        "backfill through the stage",
                        "different. Of 3,000 rows")),
                List.of(new Fault(
                        "an unload has values that do not fit",
                        requests("(COPY INTO[^(]*\\(SELECT ).*? AS ", "$1NULL::NUMBER AS "),
                        "backfill through the stage",
                        "did not take 3,000 rows")));
    }

    private static List<Fault> mostFaults() {
        String at = " AT\\(TIMESTAMP => TO_TIMESTAMP_LTZ\\(\\d+, 3\\)\\)";
        return List.of(
                new Fault("the past changes", requests("(_AT\\\\\")" + at, "$1"), "repeatable reads", "Raise `settle`"),
                new Fault(
                        "changes have no deletions",
                        requests("(ORDER BY [^,]*, METADATA\\$ACTION)", "WHERE METADATA\\$ACTION = 'INSERT' $1"),
                        "the net changes",
                        "updated twice"),
                new Fault(
                        "LAST_DDL stands still",
                        requests("COALESCE\\(LAST_DDL, CREATED\\)", "CREATED"),
                        "DDL that changes",
                        "went unnoticed"),
                new Fault(
                        "a view has no past",
                        requests("(SECURE_VIEW\\\\\")" + at, "$1"),
                        "Time Travel and",
                        "later rows in a SECURE VIEW"),
                new Fault(
                        "future grants are lost",
                        answers("\\[\"SELECT\",\"TABLE\",\"THAW_TEST", "[\"REFERENCES\",\"TABLE\",\"THAW_TEST"),
                        "future grants",
                        "future grants to READER"),
                new Fault(
                        "the token wakes the warehouse",
                        requests("SYSTEM\\$LAST_CHANGE_COMMIT_TIME\\('([^']*_IDLE[^']*)'\\)", "COUNT(*) FROM $1"),
                        "an idle table",
                        "takes a warehouse"),
                new Fault(
                        "an unload names its columns otherwise",
                        answers("FILE_NAME", "FILE"),
                        "an unload",
                        "FILE_NAME"),
                new Fault(
                        "the stage changes texts",
                        requests("(INSERT INTO .*)SUBSTR\\((C4), 2\\)", "$1TRIM(SUBSTR($2, 2))"),
                        "every type",
                        "came back from Snowflake"),
                new Fault(
                        "lost history has another code",
                        answers("000707", "000777"),
                        "error codes",
                        "error 777 for lost history"),
                new Fault(
                        "a broken constraint has another code",
                        answers("001185", "001777"),
                        "error codes",
                        "a broken constraint"),
                new Fault(
                        "projection policies are not listed",
                        requests(", 'PROJECTION_POLICY'", ""),
                        "projection policies",
                        "does not list a projection policy"),
                new Fault(
                        "a date in a VARIANT is its text",
                        requests("TO_VARIANT\\('2024-02-29'::DATE\\)", "TO_VARIANT('2024-02-29')"),
                        "a date in a VARIANT",
                        "does not tell a date"),
                new Fault(
                        "JSON is printed otherwise",
                        requests("(MD5_NUMBER_UPPER64.{0,60}?)TO_JSON\\(", "$1' ' || TO_JSON("),
                        "fingerprints of awkward",
                        "They hash VARIANT"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void itFailsAndNamesTheCauseWhereSnowflakeIsNotAsAssumed(List<Fault> faults) {
        Rewrite all = faults.stream().map(Fault::rewrite).reduce(Rewrite.NONE, Rewrite::andThen);
        HttpProxy proxy = it.closeLater(
                SnowflakeProxy.of(it.environment, all.request, (request, answer) -> all.answer.apply(answer)));

        JsonNode report = it.config(STAGED)
                .thaw(proxy.environment(), "", "check", "--rehearse", "--json")
                .json();

        assertThat(report.get("ok").asBoolean()).isFalse();
        assertThat(faults)
                .as(report.toPrettyString())
                .allMatch(fault -> report.get("checks")
                        .valueStream()
                        .anyMatch(item -> item.get("status").asText().equals("FAILED")
                                && item.get("check").asText().startsWith(fault.check)
                                && item.get("problem").asText().contains(fault.cause)));
    }
}
