package dev.thaw.bridge.source;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.simulated.SimulatedMigration;
import dev.thaw.snowflake.SourceHistory.Delta;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NetChangesTest {
    @Test
    void theDeltasOfOneKeyAreOneChangeInEitherOrder() {
        assertThat(fold(SimulatedMigration.ORDERS, "-1 a", "+1 b", "+2 b", "-2 a", "-3 a", "+4 b"))
                .containsExactly("1 a > 1 b", "2 a > 2 b", "3 a > none", "none > 4 b");
    }

    @Test
    void withoutAKeyEqualRowsCancelAndEachThatIsLeftIsAChange() {
        assertThat(fold(
                        SimulatedMigration.ORDERS_WITHOUT_KEY,
                        "-1 a",
                        "+1 a",
                        "+1 a",
                        "+1 a",
                        "-1 b",
                        "-1 b",
                        "-2 a",
                        "+2 a"))
                .containsExactly("none > 1 a", "none > 1 a", "1 b > none", "1 b > none", "2 a > 2 a");
    }

    /** @param deltas each a sign, an id and a note */
    private static List<String> fold(Table table, String... deltas) {
        SimulatedMigration it = new SimulatedMigration(table);
        Queue<Delta> queue = Stream.of(deltas)
                .map(delta -> new Delta(it.order(delta.charAt(1) - '0', delta.substring(3)), delta.startsWith("-")))
                .collect(toCollection(ArrayDeque::new));
        Function<Row, String> text = row -> row == null ? "none" : it.text(row);
        return Stream.generate(new NetChanges(table, queue::poll)::next)
                .takeWhile(Objects::nonNull)
                .map(change -> text.apply(change.before()) + " > " + text.apply(change.after()))
                .toList();
    }
}
