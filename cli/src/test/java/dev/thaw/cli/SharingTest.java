package dev.thaw.cli;

import static dev.thaw.cli.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.role.RoleName;
import dev.thaw.core.role.RoleRunner;
import dev.thaw.core.table.Table;
import dev.thaw.cutover.Forwarder;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharingTest extends ScenarioTest {
    @Test
    void instancesOfARoleShareTheTablesAndTakeOverFromEachOther() {
        it.snowflake("CREATE TABLE $S.A (ID INTEGER); CREATE TABLE $S.B (ID INTEGER)");
        List<Table> tables = it.config(
                        "tables: [{source: $S.A, target: $C.a, key: [ID]}, {source: $S.B, target: $C.b, key: [ID]}]")
                .init()
                .context()
                .tables(List.of());
        RoleRunner first = forwarder(tables);
        eventually().until(() -> first.health().size() == 2);

        RoleRunner second = forwarder(tables);
        eventually().until(() -> first.health().size() == 1 && second.health().size() == 1);
        assertThat(first.health().keySet())
                .doesNotContainAnyElementsOf(second.health().keySet());

        first.close();
        eventually().untilAsserted(() -> assertThat(second.health()).containsOnlyKeys(tables));
    }

    private RoleRunner forwarder(List<Table> tables) {
        return it.closeLater(new RoleRunner(it.context().migration(), RoleName.FORWARDER, new Forwarder(), tables));
    }
}
