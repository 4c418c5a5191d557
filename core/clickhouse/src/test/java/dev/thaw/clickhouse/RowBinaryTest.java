package dev.thaw.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.ColumnTypes;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.TargetType;
import java.io.ByteArrayInputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RowBinaryTest {
    private static final Map<String, String> SAMPLES = Map.of(
            "UUID",
            "c73d9175-0a1d-48c6-8d30-df165461328b",
            "VECTOR",
            "[1.5,-0.0,NaN]",
            "ROW_ID",
            "256",
            "UTC_OFFSET",
            "-210",
            "NUMBER",
            "-7",
            "FLOAT",
            "0.1",
            "BINARY",
            "00FF",
            "BOOLEAN",
            "true",
            "DATE",
            "1969-12-31",
            "TIME",
            "01:02:03.5");

    static List<ColumnType> types() {
        return ColumnTypes.examples();
    }

    @ParameterizedTest
    @MethodSource("types")
    void aValueOfEachTypeIsReadAsItWasWritten(ColumnType type) {
        String name = type instanceof GeospatialType ? "BINARY" : type.kind();
        Column column =
                new Column("V", type, true, "v", TargetType.defaultFor(type).orNull(), true);
        Object value =
                type.fromText(type.isTimestamp() ? "1969-12-31 23:59:59.000000001" : SAMPLES.getOrDefault(name, "[]"));
        RowBinaryWriter out = new RowBinaryWriter();

        out.value(column, value);
        out.value(column, null);

        RowBinaryReader in =
                new RowBinaryReader(new ByteArrayInputStream(HexFormat.of().parseHex(out.toHex())));
        assertThat(in.values(List.of(column, column))).containsExactly(value, null);
        assertThat(in.isAtEnd()).isTrue();
    }
}
