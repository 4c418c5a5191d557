package dev.thaw.queries.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.queries.compare.Check.Tolerance;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DifferTest {
    private static final List<Field> FIELDS = List.of(new Field("id", Kind.TEXT), new Field("amount", Kind.NUMBER));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # key | old | new | both, rounding, changed, only old, only new
            true  | a:100           | a:101           | 0 1 0 0 0
            true  | a:101           | a:100           | 0 1 0 0 0
            true  | a:-100          | a:-101          | 0 1 0 0 0
            true  | a:100           | a:102           | 0 0 1 0 0
            true  | a:0             | a:0.0001        | 0 0 1 0 0
            true  | a:1 b:2         | a:2 b:1         | 0 0 2 0 0
            true  | a:1 b:2         | a:1 a:1         | 1 0 0 1 1
            true  | a:NaN           | a:1             | 0 0 1 0 0
            false | a:100           | a:102           | 0 0 0 1 1
            false | a:5 a:99.9 a:70 | a:100 a:5 a:6   | 1 1 0 1 1
            false | a:1 a:1 a:1     | a:1             | 1 0 0 2 0
            """)
    void countsEachRowOnce(boolean keyed, String oldRows, String newRows, String counts) {
        Diff diff = diff(keyed, Stream.of(oldRows.split(" +")), Stream.of(newRows.split(" +")));

        assertThat(counts(diff)).isEqualTo(counts);
    }

    @Test
    void sidesLargerThanMemoryAreMatchedInAnyOrder() {
        Diff diff = diff(
                true,
                IntStream.range(0, 20_000).mapToObj(n -> "é\n" + n + ":" + n),
                IntStream.rangeClosed(1, 20_000)
                        .map(n -> 20_001 - n)
                        .mapToObj(n -> "é\n" + n + ":" + (n == 77 ? 0 : n)));

        assertThat(counts(diff)).isEqualTo("19998 0 1 1 1");
    }

    private static String counts(Diff diff) {
        return "%s %s %s %s %s".formatted(diff.both(), diff.rounding(), diff.changed(), diff.onlyOld(), diff.onlyNew());
    }

    private static Diff diff(boolean keyed, Stream<String> oldRows, Stream<String> newRows) {
        Map<String, Tolerance> onePercent = Map.of("amount", new Tolerance(BigDecimal.ZERO, new BigDecimal("0.01")));
        Check check = new Check(
                "", "", "", "", false, "", keyed ? List.of("id") : List.of(), List.of(), onePercent, Map.of(), false);
        Layout layout = new Layout(check, FIELDS, FIELDS);
        try (SortedLines oldLines = new SortedLines(100_000);
                SortedLines newLines = new SortedLines(100_000)) {
            oldRows.map(row -> row.split(":")).map(layout.oldLines()).forEach(oldLines::add);
            newRows.map(row -> row.split(":")).map(layout.newLines()).forEach(newLines::add);
            return new Differ(layout).diff(oldLines.read(), newLines.read());
        }
    }
}
