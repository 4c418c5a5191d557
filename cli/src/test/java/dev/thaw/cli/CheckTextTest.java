package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.operations.check.Checklist.Item;
import dev.thaw.operations.check.Checklist.Status;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckTextTest {
    @Test
    void manyTablesShareLinesAndEachFailureIsAtTheEnd() {
        List<Item> items = tables(100);
        items.add(0, new Item("D.S.BAD", "unique keys", Status.FAILED, "Key 7 is there twice.", "SELECT 7"));

        assertThat(CheckText.inBrief(items))
                .containsExactly(
                        "ok      D.S.T0 and 99 others: unique keys",
                        "to do   D.S.T0 and 99 others: target table",
                        "        d.t0 does not exist.",
                        "        Run: thaw init",
                        "FAILED  D.S.BAD: unique keys",
                        "        Key 7 is there twice.",
                        "        Run: SELECT 7",
                        "",
                        "201 checks: 100 ok, 100 to do, 1 failed. Mend what failed, and check again.");
    }

    @Test
    void aShortListHasEveryLineAndTheNextStep() {
        assertThat(CheckText.inBrief(tables(2)))
                .contains("ok      D.S.T0: unique keys", "ok      D.S.T1: unique keys")
                .endsWith("4 checks: 2 ok, 2 to do. Run `thaw init`, which sees to the rest.");
    }

    private static List<Item> tables(int count) {
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            items.add(new Item("D.S.T" + i, "unique keys", Status.OK, null, null));
            items.add(new Item(
                    "D.S.T" + i, "target table", Status.TO_DO, "d.t" + i + " does not exist.", "CREATE t" + i));
        }
        return items;
    }
}
