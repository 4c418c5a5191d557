package dev.thaw.model.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.type.ColumnType;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnDefaultTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TIMESTAMP_NTZ(3) | CURRENT_TIMESTAMP()                           | 2025-01-01T19:00:00Z
            TIMESTAMP_NTZ(3) | CAST(CURRENT_TIMESTAMP() AS TIMESTAMP_NTZ(3)) | 2025-01-01T19:00:00Z
            TIMESTAMP_NTZ(3) | CURRENT_DATE()                                | 2025-01-01T00:00:00Z
            DATE             | CURRENT_DATE()                                | 2025-01-01
            TIMESTAMP_NTZ(3) | SYSDATE()                                     | 2025-01-02T03:00:00Z
            TIMESTAMP_LTZ(3) | CURRENT_TIMESTAMP()                           | 2025-01-02T03:00:00Z
            """)
    void aColumnWithNoZoneGetsTheWritersWallClock(String type, String sql, String expected) {
        Column column = Column.plain("C", ColumnType.parse(type).orElseThrow(), true, "c");

        String stored = new ColumnDefault(column, sql).inZone(() -> ZoneId.of("America/Los_Angeles"));

        assertThat(new ColumnDefault(column, stored)
                        .at(Instant.parse("2025-01-02T03:00:00Z"))
                        .orElseThrow())
                .hasToString(expected);
    }
}
