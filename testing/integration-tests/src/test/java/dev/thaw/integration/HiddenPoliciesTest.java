package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RealSnowflake.STAND_IN)
class HiddenPoliciesTest extends ScenarioTest {
    private static final String TAG_WITH_MASK = """
            CREATE MASKING POLICY $S.HIDE AS (V VARCHAR) RETURNS VARCHAR -> '***';
            CREATE TAG $S.PII;
            ALTER TAG $S.PII SET MASKING POLICY $S.HIDE;
            ALTER TABLE $S.ORDERS MODIFY COLUMN NOTE SET TAG $S.PII = 'yes';
            """;

    @Test
    void checkFindsPoliciesThatSnowflakeDoesNotListForTheRole() {
        it.orders().snowflake("""
                CREATE MASKING POLICY $S.HIDE AS (V VARCHAR) RETURNS VARCHAR -> '***';
                CREATE ROW ACCESS POLICY $S.FEW AS (V NUMBER) RETURNS BOOLEAN -> V < 5;
                ALTER TABLE $S.ORDERS MODIFY COLUMN NOTE SET MASKING POLICY $S.HIDE;
                ALTER TABLE $S.ORDERS ADD ROW ACCESS POLICY $S.FEW ON (ID)""");

        assertThat(as("READER", "check").out())
                .containsOnlyOnce("The policy HIDE may")
                .containsOnlyOnce("The policy ROW_ACCESS_POLICY may");
        assertThat(it.thaw("check").out())
                .containsOnlyOnce("The policy HIDE may")
                .containsOnlyOnce("The policy FEW may")
                .doesNotContain("ROW_ACCESS_POLICY");
    }

    @Test
    void policiesThatLeaveNoTraceStopInitWhateverTheRole() {
        it.orders().snowflake(TAG_WITH_MASK + """
                CREATE PROJECTION POLICY $S.BLANK AS () RETURNS PROJECTION_CONSTRAINT
                  -> PROJECTION_CONSTRAINT(ALLOW => FALSE, ENFORCEMENT => 'NULLIFY');
                CREATE AGGREGATION POLICY $S.CROWD AS () RETURNS AGGREGATION_CONSTRAINT
                  -> AGGREGATION_CONSTRAINT(MIN_GROUP_SIZE => 5);
                ALTER TABLE $S.ORDERS MODIFY COLUMN PLACED SET PROJECTION POLICY $S.BLANK;
                ALTER TABLE $S.ORDERS SET AGGREGATION POLICY $S.CROWD""");

        assertThat(text(as("READER", "init").exits(1))).contains("No role that sees every policy", "policyCheck");
        assertThat(as("READER", "check").exits(1).out()).contains("No role that sees every policy");
        assertThat(as("READER", "init", "--print").exits(0).out()).contains("APPLY MASKING POLICY");
        assertThat(text(it.thaw("init").exits(1))).contains("HIDE, which comes with the tag PII", "BLANK", "CROWD");
        assertThat(it.clickhouse("SHOW TABLES FROM $C")).isEmpty();

        it.thaw("check", "--json")
                .exits(1)
                .json()
                .get("checks")
                .valueStream()
                .filter(check -> !check.get("ok").asBoolean())
                .map(check -> check.get("fix"))
                .filter(JsonNode::isTextual)
                .forEach(fix -> it.snowflake(fix.asText()));
        it.snowflake("ALTER TABLE $S.ORDERS MODIFY COLUMN NOTE UNSET TAG $S.PII");
        it.init();
    }

    /** The stand-in applies no policy. Snowflake blanks what a query returns of the column, and leaves its conditions alone. */
    @Test
    void aColumnThatIsBlankedIsRefusedThoughNoPolicyIsListed() {
        it.orders().insertOrders(3).snowflake("ALTER TABLE $S.ORDERS ADD COLUMN UNUSED VARCHAR");
        HttpProxy blanking = it.closeLater(SnowflakeProxy.changingRequests(
                it.environment, "\\\\\"NOTE\\\\\" IS NOT NULL(?=,| FROM)", "NULL::BOOLEAN"));

        assertThat(text(it.thaw(blanking.environment(), "", "init").exits(1)))
                .contains("The policy on the column NOTE")
                .doesNotContain("UNUSED");
        it.config(
                "tables: [{source: $S.ORDERS, target: $C.skipping, writers: snowflake, columns: {NOTE: {skip: true}}}]");
        it.thaw(blanking.environment(), "", "init").exits(0);

        it.config("tables: [{source: $S.ORDERS, target: $C.orders, key: [ID], writers: snowflake}]")
                .migrate();
        assertThat(text(it.thaw(blanking.environment(), "", "complete", "--yes").exits(1)))
                .contains("The policy on the column NOTE");
    }

    @Test
    void oneInitByARoleThatSeesPoliciesServesALesserRoleUntilAColumnIsAdded() {
        it.orders().snowflake("""
                GRANT APPLY MASKING POLICY ON ACCOUNT TO ROLE $C_GOVERNOR;
                GRANT APPLY ROW ACCESS POLICY ON ACCOUNT TO ROLE $C_GOVERNOR;
                GRANT ROLE $C_GOVERNOR TO ROLE $C_AUDITOR""");
        String auditor = it.expand("$C_AUDITOR").toUpperCase(Locale.ROOT);
        environmentOf("READER");
        as(auditor, "init").exits(1);
        it.snowflake("GRANT APPLY PROJECTION POLICY ON ACCOUNT TO ROLE $C_AUDITOR");
        as(auditor, "init").exits(0);

        as("READER", "init").exits(0);
        as("READER", "check").exits(0);

        it.snowflake("ALTER TABLE $S.ORDERS ADD COLUMN EMAIL VARCHAR");
        as("READER", "init").exits(1);
        it.orders("policyCheck: waived");
        as("READER", "init").exits(0);
    }

    @Test
    @Tag("slow")
    void aCutoverByALesserRoleNeedsARecentExamination() {
        Table table = it.orders().migrate().table();
        Instant longAgo = Instant.now().minus(Duration.ofHours(25));
        it.context()
                .migration()
                .progress(table)
                .post(
                        PolicyAudit.ENTRY,
                        new PolicyAudit(PolicyAudit.Outcome.SEEN, "SYSADMIN", longAgo, 3, List.of(), List.of()));
        Environment lesser = it.role("$C_WRITER", "SELECT, INSERT, UPDATE, DELETE");
        it.snowflake("GRANT SELECT, UPDATE ON TABLE " + PositionTable.name(it.name, table) + " TO ROLE $C_WRITER");

        assertThat(it.thaw(lesser, "", "cutover", "--yes", "--wait", "90s")
                        .exits(1)
                        .err())
                .contains("with the SNOWFLAKE_ROLE SYSADMIN again");
        it.init().thaw(lesser, "", "cutover", "--yes", "--wait", "90s").exits(0);
    }

    @Test
    void aMigrationWithNoRecordIsExaminedOnceAndWhatWasSeenOutlastsALesserRolesLook() {
        Table recorded = it.orders().init().table();
        Migration migration = it.context().migration();
        Config config = it.context().config();
        assertThat(migration.progress(recorded).getSettled(PolicyAudit.ENTRY))
                .get()
                .extracting("outcome", "role")
                .containsExactly(PolicyAudit.Outcome.SEEN, "SYSADMIN");
        // The same table under a name that has nothing recorded.
        Topics older = new Topics(it.name + "-older", recorded.target());
        KafkaClients kafka = it.context().kafka();
        Waiting.result(kafka.admin()
                .createTopics(List.of(new NewTopic(older.state(), 1, (short) 1)))
                .all());
        PolicyAuditor auditor = new PolicyAuditor(
                new ProgressStore(kafka, older, Clock.systemUTC()), config.policyRules(recorded), recorded);
        Snowflake reader = it.closeLater(new Snowflake(environmentOf("READER"), "test"));
        it.snowflake(TAG_WITH_MASK);

        assertThat(auditor.problems(() -> new Snowflake(environmentOf("READER"), "test")))
                .singleElement()
                .asString()
                .contains("No role that sees every policy");
        assertThat(auditor.problems(() -> fail("Snowflake was asked again"))).hasSize(1);

        auditor.renew(it.closeLater(new Snowflake(it.environment, "test")));
        assertThat(auditor.renew(reader).problems(auditor.rules(), recorded))
                .singleElement()
                .asString()
                .contains("tag PII");
    }

    private Result as(String role, String... arguments) {
        return it.thaw(environmentOf(role), "", arguments);
    }

    private Environment environmentOf(String role) {
        Environment environment = it.role(role, "SELECT, INSERT, UPDATE, DELETE");
        // Whichever role makes the position table, the other has to use it.
        it.snowflake("GRANT SELECT, UPDATE ON FUTURE TABLES IN SCHEMA $S TO ROLE " + role);
        return environment;
    }

    private static String text(Result result) {
        return result.out() + result.err();
    }
}
