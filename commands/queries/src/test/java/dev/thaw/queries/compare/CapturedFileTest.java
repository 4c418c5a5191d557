package dev.thaw.queries.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CapturedFileTest {
    private static final List<Field> FIELDS = List.of(new Field("day", Kind.TIMESTAMP), new Field("n", Kind.NUMBER));

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.csv    | day,n/2024-01-31,5/2024-02-01,/
            a.CSV    | \uFEFF"N", Day ,/"5",2024-01-31,/ //"","2024-02-01",
            a.csv    | day,n/2024-01-31,5/2024-02-01,NULL
            a.csv    | day,n/2024-01-31,5/2024-02-01,null
            a.csv    | day;n/2024-01-31;5/2024-02-01;
            a.csv    | /"day"\t"n"/2024-01-31\t5/2024-02-01\t\\N
            a.csv    | \uFEFFsep=,/day,n/2024-01-31,5/2024-02-01,
            a.csv    | "sep=:"/day:n/2024-01-31:5/2024-02-01:
            a.csv    | ,day,n/0,2024-01-31,5/1,2024-02-01,
            a.csv    | Unnamed: 0,day,n/0,2024-01-31,5/1,2024-02-01,
            a.csv    | Orders per day//day,n/2024-01-31,5/2024-02-01,
            a.csv    | Orders, January;;/Exported:;2024-02-02/;/day;n/2024-01-31;5/2024-02-01;
            a.csv    | sep=;/Day/day;n/2024-01-31;5/2024-02-01;
            a.csv    | # 5" pipes/day,n/2024-01-31,5/2024-02-01,
            a.csv    | day,n/31.01.2024,5/01.02.2024,
            a.csv    | day,n/1-31-2024,5/2-1-2024,
            a.csv    | day,n/31-Jan-2024,5/"February 1, 2024",
            a.jsonl  | \uFEFF{"N": 5, "day": "2024-01-31"}//{"day": "2024-02-01", "n": null}
            a.jsonl  | {"n": 5, "day": "31.01.2024"}/{"day": "1.2.2024"}
            a.ndjson | {"n": "5", "day": "2024-01-31"}/{"day": "2024-02-01"}
            """)
    void filesAsPeopleSaveThemGiveTheSameRows(String name, String text) throws IOException {
        assertThat(read(write(name, text))).containsExactly("[2024-01-31, 5]", "[2024-02-01, null]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.csv   | date;n/2024-01-31;5       | line 1: the header needs one column day
            a.csv   | sep=;/day;n/2024-01-31;x  | line 3: column n holds 'x'
            a.csv   | ,day,n/north,2024-01-31,5 | line 2: the row's 3 cells
            a.csv   | day,n,m/2024-01-31,5,6    | line 1: the new side has no column m
            a.csv   | day,n/31.02.2024,5        | line 2: column day holds '31.02.2024'. It needs a date
            a.csv   | day,n/31.01.24,5          | line 2: column day holds '31.01.24'. It needs a date
            a.csv   | Orders/day,n/2024-01-31,x | line 3: column n holds 'x'
            a.csv   | 2024-01-31,5/day,n        | line 1: the header needs one column day
            a.csv   | day,n/13.1.2024,/1.13.2024, | line 2: the day comes first here, and the month in line 3
            a.csv   | day,n/2024-01-31,"1,234"  | line 2: column n holds '1,234', which is ambiguous
            a.csv   | day,n/2024-01-31,1,234    | line 2: the row's 3 cells
            a.csv   | day,n/2024-01-31          | line 2: the row's 1 cell
            a.csv   | /                         | is empty
            a.jsonl | {"n": 1}/{"n": 1},        | line 2: this is not JSON
            a.jsonl | [{"n": 1}]                | line 1: this is not a JSON object
            a.xlsx  | n                         | must end in .csv, .jsonl or .ndjson
            """)
    void anAmbiguousFileIsRefusedWithItsLine(String name, String text, String message) throws IOException {
        Path file = write(name, text);

        assertThatThrownBy(() -> read(file)).hasMessageContaining(message);
    }

    @Test
    void aRowOfEmptyCellsIsARowOfNulls() throws IOException {
        assertThat(read(write("a.csv", "day,n/,/2024-01-31,5//,/")))
                .containsExactly("[null, null]", "[2024-01-31, 5]", "[null, null]");
    }

    @Test
    void anEmptyLineInAFileOfOneColumnIsNamedAsAmbiguous() throws IOException {
        assertThat(readColumn(Kind.NUMBER, "1\n\"\"\n\\N\n")).containsExactly("1", null, null);
        assertThatThrownBy(() -> readColumn(Kind.NUMBER, "1\n\n2\n"))
                .hasMessageContaining("line 3: an empty line is ambiguous");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TIMESTAMP | 2025-03-01 8:05          | 2025-03-01 08:05
            TIMESTAMP | 2025/03/01               | 2025-03-01
            TIMESTAMP | 2025/3/1 8:05:09.5 PM    | 2025-03-01 20:05:09.500
            TIMESTAMP | 2025-03-01 8:05:00 +0100 | 2025-03-01 07:05
            TIMESTAMP | 21/03/2025               | 2025-03-21
            TIMESTAMP | "21.03.2025, 8:05"       | 2025-03-21 08:05
            TIMESTAMP | 3/21/2025 8:05 PM        | 2025-03-21 20:05
            TIMESTAMP | 3/3/2025                 | 2025-03-03
            TIME   | 8:05                     | 08:05
            TIME   | 12:05 am                 | 00:05
            TEXT   | 2025/03/01               | 2025/03/01
            TEXT   | null                     | null
            JSON   | null                     | null
            """)
    void aValueIsReadByTheTypeOfItsColumn(Kind kind, String cell, String value) throws IOException {
        assertThat(readColumn(kind, cell)).containsExactly(value);
    }

    @Test
    void aFileHasOneDecimalMark() throws IOException {
        assertThat(readColumn(Kind.NUMBER, "\"12,5\"\n\"1,200\"\n\"1.200,5\""))
                .containsExactly("12.5", "1.2", "1200.5");
        assertThat(readColumn(Kind.NUMBER, "\"1,200.5\"\n\"1,200,000\"")).containsExactly("1200.5", "1200000");
        assertThatThrownBy(() -> readColumn(Kind.NUMBER, "1.200\n\"12,5\""))
                .hasMessageContaining("line 2: column a holds '1.200', which is ambiguous: the file has both");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,200     | 12.5     | 1200
            1,200     | 12,5     | 1.2
            1.200     | 1.234,5  | 1200
            1.200     | 7        | 1.2
            1 200     | 7        | 1200
            1\u00a0234,5 | 7     | 1234.5
            \u221219.99 | 7      | -19.99
            ($1,234.50) | 7      | -1234.5
            -$5       | 7        | -5
            19,99 €   | 7        | 19.99
            19.99-    | 7        | -19.99
            N/A       | 7        |
            """)
    void aNumberIsReadAsAReportPrintsIt(String cell, String later, String value) throws IOException {
        assertThat(readColumn(Kind.NUMBER, "\"%s\"\n\"%s\"".formatted(cell, later))
                        .get(0))
                .isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"12 34", "(-5)", "5%", "$5€", "1,23,4", "1.2.3", "-"})
    void whatIsNoNumberIsRefused(String cell) {
        assertThatThrownBy(() -> readColumn(Kind.NUMBER, "\"" + cell + "\""))
                .hasMessageContaining("needs a plain number");
    }

    @Test
    void aHeadingMayHaveSpacesForUnderscores() throws IOException {
        List<String> cells = new ArrayList<>();
        new CapturedFile(write("a.csv", "Order Count/5"), List.of(new Field("order_count", Kind.NUMBER)), List.of())
                .read(row -> cells.add(row[0]));

        assertThat(cells).containsExactly("5");
    }

    @Test
    void spacesAreTextUnlessTheHeaderHasThemToo() throws IOException {
        List<Field> fields = List.of(new Field("a", Kind.TEXT), new Field("b", Kind.TEXT));
        List<String> cells = new ArrayList<>();
        for (String text : List.of("a,b/x, y", "a, b/x, y/x, \" y\"")) {
            new CapturedFile(write("a.csv", text), fields, List.of()).read(row -> cells.add(row[1]));
        }

        assertThat(cells).containsExactly(" y", "y", " y");
    }

    @Test
    void aLaterLineSettlesTheOrderOfDayAndMonth() throws IOException {
        assertThat(readColumn(Kind.TIMESTAMP, "01/03/2025\n21/03/2025")).containsExactly("2025-03-01", "2025-03-21");
        assertThat(readColumn(Kind.TIMESTAMP, "01/03/2025\n03/21/2025")).containsExactly("2025-01-03", "2025-03-21");
    }

    @Test
    void aDateThatCanBeReadInTwoWaysIsNamedAsAmbiguous() {
        assertThatThrownBy(() -> readColumn(Kind.TIMESTAMP, "3/1/2025"))
                .hasMessageContaining("line 2: column a holds '3/1/2025', which is ambiguous");
    }

    private List<String> readColumn(Kind kind, String rows) throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "a\n" + rows);
        List<String> values = new ArrayList<>();
        new CapturedFile(file, List.of(new Field("a", kind)), List.of())
                .read(row -> values.add(row[0] == null ? null : Cells.spell(kind, row[0])));
        return values;
    }

    @Test
    void anotherEncodingIsNamed() throws IOException {
        Path file = Files.writeString(directory.resolve("a.csv"), "day,n\n", StandardCharsets.UTF_16);

        assertThatThrownBy(() -> read(file)).hasMessageContaining("is not UTF-8");
    }

    /** A slash ends a line, as Windows would. */
    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text.replace("/", "\r\n"));
    }

    private static List<String> read(Path file) {
        List<String> rows = new ArrayList<>();
        new CapturedFile(file, FIELDS, List.of()).read(row -> rows.add(Arrays.toString(row)));
        return rows;
    }
}
