package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import org.junit.jupiter.api.Test;

class SnowflakeFailuresTest extends ScenarioTest {
    @Test
    void theDriversErrorKeepsItsTextAndAComparisonThatCannotRunIsNoVerdict() {
        Table table = it.orders().init().table();
        Snowflake session = it.closeLater(new Snowflake(it.environment, "test"));
        it.snowflake("ALTER TABLE $S.ORDERS DROP COLUMN NOTE");

        assertThatThrownBy(() -> session.one("SELECT 'many'", row -> row.getLong(1)))
                .hasMessageContaining("Cannot convert value in the driver")
                .hasMessageNotContaining("Cannot reach");
        assertThatThrownBy(() -> new SourceTable(session, table)
                        .fingerprints(session.now(), Slice.of(Minutes.ALL), new Grouping.ByKey(1)))
                .hasMessageContaining("NOTE")
                .isInstanceOfSatisfying(
                        ThawException.class,
                        e -> assertThat(e.kind().exitCode()).isEqualTo(3));
    }
}
