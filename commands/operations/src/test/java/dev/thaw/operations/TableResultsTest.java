package dev.thaw.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.thaw.core.ThawException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableResultsTest {
    @Test
    void aTableThatFailsSkipsTheLaterStepsAndSpoilsNoOther() {
        TableResults<String> results = TableResults.of(List.of("A", "B", "C"))
                .then(table -> table, table -> failIf(table, "A", ThawException.unavailable("No answer.")))
                .then(table -> table, table -> failIf(table, "C", ThawException.refused("C is closed.")));

        assertThat(results.results()).containsExactly("B");
        assertThat(results.failures())
                .extracting(TableResults.Failure::error, TableResults.Failure::exitCode)
                .containsExactly(tuple("A: No answer.", 3), tuple("C is closed.", 1));
        assertThat(results.exitCode()).isEqualTo(3);
    }

    @Test
    void aPreferenceThatNoTableMeetsKeepsThemAll() {
        TableResults<String> all = TableResults.of(List.of("A", "B"));

        assertThat(all.preferring("B"::equals).results()).containsExactly("B");
        assertThat(all.preferring("C"::equals).results()).containsExactly("A", "B");
    }

    private static String failIf(String table, String failing, ThawException failure) {
        if (table.equals(failing)) {
            throw failure;
        }
        return table;
    }
}
