package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RealSnowflake.STAND_IN)
class HiddenPoliciesTest extends ScenarioTest {
    @Test
    void checkFindsPoliciesThatSnowflakeDoesNotListForTheRole() {
        it.orders().snowflake("""
                CREATE MASKING POLICY $S.HIDE AS (V VARCHAR) RETURNS VARCHAR -> '***';
                CREATE ROW ACCESS POLICY $S.FEW AS (V NUMBER) RETURNS BOOLEAN -> V < 5;
                ALTER TABLE $S.ORDERS MODIFY COLUMN NOTE SET MASKING POLICY $S.HIDE;
                ALTER TABLE $S.ORDERS ADD ROW ACCESS POLICY $S.FEW ON (ID)""");
        Map<String, String> reader = new HashMap<>(it.environment.variables());
        reader.put("SNOWFLAKE_ROLE", "READER");

        assertThat(it.thaw(new Environment(reader), "", "check").out())
                .containsOnlyOnce("The policy HIDE may")
                .containsOnlyOnce("The policy ROW_ACCESS_POLICY may");
        assertThat(it.thaw("check").out())
                .containsOnlyOnce("The policy HIDE may")
                .containsOnlyOnce("The policy FEW may")
                .doesNotContain("ROW_ACCESS_POLICY");
    }
}
