package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowDigestTest {
    private static final String LONG = "x".repeat(5_000);
    private static final Table TABLE = new Table(
            SourceName.parse("D.S.T"),
            TargetName.parse("d.t"),
            null,
            Writers.KAFKA,
            Stream.of("NUMBER(18,0)", "DATE", "FLOAT", "VARIANT")
                    .map(name -> ColumnType.parse(name).orElseThrow())
                    .map(type -> new Column(type.kind(), type, true, type.kind(), TargetType.defaultFor(type), true))
                    .toList(),
            List.of(0),
            List.of(0),
            null,
            null,
            2,
            4,
            List.of(),
            false,
            List.of(),
            null);

    @Test
    void aLargeRowIsKnownAgainByWhatItMeans() {
        Predicate<Row> likeness =
                RowDigest.of(TABLE, Row.of(1L, LocalDate.EPOCH, -0.0, "{\"a\":\"" + LONG + "\",\"b\":1}"), 0);

        assertThat(likeness)
                .accepts(Row.of(1L, LocalDate.EPOCH, 0.0, "{\"b\": 1.0, \"a\": \"" + LONG + "\"}"))
                .rejects(
                        Row.of(1L, LocalDate.EPOCH, 0.0, "{\"a\":\"" + LONG + "\",\"b\":2}"),
                        Row.of(1L, LocalDate.EPOCH, null, "{\"a\":\"" + LONG + "\",\"b\":1}"),
                        null);
    }
}
