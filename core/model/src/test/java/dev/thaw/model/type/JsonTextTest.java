package dev.thaw.model.type;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTextTest {
    @ParameterizedTest
    @CsvSource({
        "1.7976931348623157e308, 1.797693134862316e+308",
        "4.9e-324, 4.940656458412465e-324",
        "1.2345678901234568e-22, 1.234567890123457e-22"
    })
    void aDoubleIsKeptWholeAndEqualsWhatSnowflakePrintsForIt(String sent, String printed) {
        assertThat(new BigDecimal(JsonText.canonical(sent))).isEqualByComparingTo(sent);
        assertThat(JsonText.canonicalIfJson(sent)).isEqualTo(JsonText.canonicalIfJson(printed));
    }

    @Test
    void whatJsonLacksIsReplacedOutsideStringsOnly() {
        String text = "\"$1 \\\" undefined" + "\\\\".repeat(100_000) + "\"";

        assertThat(JsonText.strict("[undefined," + text + ",NaN,{\"NaN\":-Infinity}]"))
                .isEqualTo("[null," + text + ",\"NaN\",{\"NaN\":\"-Infinity\"}]");
    }
}
