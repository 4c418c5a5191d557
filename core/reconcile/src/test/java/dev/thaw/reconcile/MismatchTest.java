package dev.thaw.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.parity.Difference;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** How a difference is put into words. */
class MismatchTest {
    private static final Table NOTES = Tables.of("ID", "ID NUMBER(9,0)", "NOTE VARCHAR");
    private static final Checkpoint CHECKPOINT =
            new Checkpoint(1, new SourceOffset(Instant.EPOCH, Positions.start(2), ""), 0);

    @Test
    void longTextsAreShownWhereTheyDiffer() {
        String start = "x".repeat(299);
        String end = "y".repeat(500);

        Difference.Cell cell =
                change(NOTES, start + "A" + end, start + "B" + end).cells().get(0);

        assertThat(cell.expected()).startsWith("…").contains("xAy").hasSizeLessThan(130);
        assertThat(cell.actual()).startsWith("…").contains("xBy").hasSizeLessThan(130);
    }

    @Test
    void twoTextsThatDifferNeverReadAlike() {
        String[] letters = {"a", " ", "\n", "\t", "\0", "\u0085", "\u0086", "😀", "😁"};
        Random random = new Random(19);
        for (int i = 0; i < 2_000; i++) {
            String start = letters[random.nextInt(letters.length)].repeat(random.nextInt(300));
            String one = start + letters[random.nextInt(letters.length)];
            String other = start + letters[random.nextInt(letters.length)].repeat(random.nextInt(3));
            if (!one.equals(other)) {
                Difference.Cell cell = change(NOTES, one, other).cells().get(0);

                assertThat(cell.expected()).isNotEqualTo(cell.actual()).doesNotContainPattern("[\\p{Cc}\\p{Cs}]");
            }
        }
    }

    @Test
    void jsonIsShownWhereItsMeaningDiffers() {
        Table documents = Tables.of("ID", "ID NUMBER(9,0)", "DOC VARIANT");
        String filler = "\"" + "x".repeat(300) + "\"";

        Difference.Cell cell = change(documents, "{\"a\":" + filler + ",\"b\":1}", "{ \"a\":" + filler + ",\"b\":2}")
                .cells()
                .get(0);

        assertThat(cell.expected()).contains("\"b\":1");
        assertThat(cell.actual()).contains("\"b\":2");
    }

    @Test
    void aValueThatWouldNotShowIsInQuotes() {
        assertThat(change(NOTES, "a", "a ")).hasToString("key 1 differs: NOTE should be a and is 'a '");
        assertThat(change(NOTES, null, "NULL")).hasToString("key 1 differs: NOTE should be NULL and is 'NULL'");
        assertThat(change(NOTES, "", null)).hasToString("key 1 differs: NOTE should be '' and is NULL");
    }

    @Test
    void aRowThatClickHouseCannotHoldNamesTheColumnAndTheCure() {
        Table events = Tables.of("ID", "ID NUMBER(9,0)", "AT TIMESTAMP_NTZ(9)");
        Row late = Row.of(1L, Instant.parse("9999-12-31T00:00:00Z"));

        Difference missing = Mismatch.of(events, events.identityOf(late), late, null, null)
                .orElseThrow()
                .describe(events);

        assertThat(missing.toString()).contains("AT", "9999-12-31", "DateTime64(9", "`type`", "thaw rebuild");
    }

    private static Difference change(Table table, String expected, String actual) {
        Row row = Row.of(1L, expected);
        Write stored = new Write(table.identityOf(row), Row.of(1L, actual), CHECKPOINT.version(0));
        return Mismatch.of(table, stored.identity(), row, stored, null)
                .orElseThrow()
                .describe(table);
    }
}
