package dev.thaw.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.ColumnTypes;
import org.junit.jupiter.api.Test;

class ClickHouseMappingTest {
    @Test
    void everyColumnTypeHasAMapping() {
        assertThat(ColumnTypes.examples())
                .isNotEmpty()
                .allSatisfy(type -> assertThat(ClickHouseMapping.of(Column.plain("X", type, true, "x")))
                        .isNotNull());
    }
}
