package dev.thaw.model.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.table.UnfitException;
import java.math.BigDecimal;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionTest {
    @Test
    void aNameInAnotherCaseIsResolved() {
        assertThat(Tables.of("id", "ID NUMBER").keyColumns())
                .extracting(Column::sourceName)
                .containsExactly("ID");
    }

    @Test
    void aNameThatCouldBeEitherOfTwoColumnsIsRefused() {
        assertThatThrownBy(() -> Tables.of("id", "ID NUMBER", "id NUMBER")).hasMessageContaining("could be ID or id");
    }

    @Test
    void aKeyThatTheWarehousesCompareDifferentlyIsRefused() {
        assertThatThrownBy(() -> Tables.of("ID", "ID FLOAT")).hasMessageContaining("do not compare alike");
        assertThatThrownBy(() -> Tables.of("ID", "ID VARCHAR(9) COLLATE 'en-ci'"))
                .hasMessageContaining("do not compare alike");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NUMBER(3,1)      | 1.25
            NUMBER(3,1)      | 100
            VARCHAR(2)       | abc
            DATE             | 9999-12-31
            DATE             | 2023-02-29
            TIME(3)          | 00:00:00.0001
            TIMESTAMP_NTZ(9) | 2263-01-01T00:00:00
            VARIANT          | {"a":1,"a":2}
            VARIANT          | 1.000000000000000000000000000000000000000001
            OBJECT           | []
            UUID             | 1-2-3-4-5
            VECTOR(FLOAT, 2) | [1]
            VECTOR(FLOAT, 1) | [0.12345678901234]
            VECTOR(INT, 1)   | [1.5]
            ARRAY(NUMBER(2,0)) | [100]
            ARRAY(DATE NOT NULL) | [null]
            OBJECT(a BOOLEAN) | {"A":true}
            MAP(NUMBER(9,0), VARCHAR) | {"01":"a"}
            """)
    void aValueThatWouldBeAlteredIsRefusedByName(String type, String text) {
        Column column = Tables.of("ID", "ID NUMBER", "V " + type).columns().get(1);

        assertThatThrownBy(() -> column.accept(type.startsWith("NUMBER") ? new BigDecimal(text) : text))
                .isInstanceOf(UnfitException.class)
                .hasMessageStartingWith("column V: ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0101000000",
                "000000000140000000000000004010000000000000",
                "01010000000000000000C072400000000000000000",
                "0107000000FFFFFF7F"
            })
    void bytesThatAreNoShapeOnTheEarthAreRefused(String wkb) {
        Column column = Tables.of("", "PLACE GEOGRAPHY").columns().get(1);

        assertThatThrownBy(() -> column.accept(HexFormat.of().parseHex(wkb))).isInstanceOf(UnfitException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"FILE", "DECFLOAT(38)", "ARRAY(DECFLOAT(38))"})
    void aTypeThatThawDoesNotKnowIsRefusedWithAWayOut(String type) {
        assertThatThrownBy(() -> Tables.of("", "V " + type))
                .hasMessageContaining("has the type " + type)
                .hasMessageContaining("`skip`");
    }
}
