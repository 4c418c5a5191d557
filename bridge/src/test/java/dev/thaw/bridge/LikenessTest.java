package dev.thaw.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import java.time.LocalDate;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class LikenessTest {
    private static final String LONG = "x".repeat(5_000);
    private static final Table TABLE = Simulation.table("ID NUMBER(18,0)", "AT DATE", "SIZE FLOAT", "DOC VARIANT");

    @Test
    void aLargeRowIsKnownAgainByWhatItMeans() {
        Predicate<Row> likeness =
                Likeness.of(TABLE, Row.of(1L, LocalDate.EPOCH, -0.0, "{\"a\":\"" + LONG + "\",\"b\":1}"));

        assertThat(likeness)
                .accepts(Row.of(1L, LocalDate.EPOCH, 0.0, "{\"b\": 1.0, \"a\": \"" + LONG + "\"}"))
                .rejects(
                        Row.of(1L, LocalDate.EPOCH, 0.0, "{\"a\":\"" + LONG + "\",\"b\":2}"),
                        Row.of(1L, LocalDate.EPOCH, null, "{\"a\":\"" + LONG + "\",\"b\":1}"),
                        null);
    }
}
