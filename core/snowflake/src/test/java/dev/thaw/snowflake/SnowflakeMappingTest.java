package dev.thaw.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.type.ColumnTypes;
import org.junit.jupiter.api.Test;

class SnowflakeMappingTest {
    @Test
    void everyColumnTypeHasAMapping() {
        assertThat(ColumnTypes.examples())
                .isNotEmpty()
                .allSatisfy(type -> assertThat(SnowflakeMapping.of(type)).isNotNull());
    }
}
