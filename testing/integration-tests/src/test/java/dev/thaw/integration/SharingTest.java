package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.relay.Forwarder;
import dev.thaw.runtime.role.RoleRunner;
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
        return it.runner(RoleName.FORWARDER, new Forwarder(it.context().migration()), tables);
    }
}
