package dev.thaw.reconcile.gate;

import dev.thaw.model.Formats;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.parity.Difference;
import java.util.Comparator;
import java.util.List;

/**
 * How much of a table differs, and what mends it.
 *
 * @param rows the fewest that differ, since only the minutes that the ledger lists have a count of their own
 */
public record Differences(long minutes, long rows, List<Difference> examples) {

    static Differences of(Ledger ledger) {
        long rows = ledger.different().stream()
                .mapToLong(minute -> minute.finding().rows())
                .sum();
        long unlisted = ledger.differentMinutes() - ledger.different().size();
        return new Differences(ledger.differentMinutes(), rows + unlisted, ledger.examples());
    }

    /** Rows without an event time are all in one minute, which says nothing about them. */
    public String extent() {
        if (minutes == 0) {
            return Formats.count(minutes, "different minute");
        }
        return minutes == 1 && !examples.isEmpty() && examples.get(0).minute() == Minutes.NONE
                ? Formats.count(rows, "different row")
                : countOfRows() + " in " + Formats.count(minutes, "different minute");
    }

    String countOfRows() {
        return (minutes > Ledger.LISTED_MINUTES ? "at least " : "") + Formats.count(rows, "row");
    }

    /** The example is one that a repair cannot mend, if there is such a row. */
    Trouble trouble(Table table) {
        String example = examples.stream()
                .min(Comparator.comparing(row -> row.cure().isEmpty()))
                .map(row -> " " + describe(table, row))
                .orElse("");
        return new Trouble(extent(), "The warehouses differ in " + countOfRows() + "." + example, next());
    }

    String next() {
        boolean someCanBeRepaired = examples.stream().anyMatch(row -> row.cure().isEmpty());
        return examples.stream()
                .flatMap(row -> row.cure().stream())
                .findFirst()
                .map(cure -> someCanBeRepaired ? "Run `thaw repair` for the other rows. " + cure : cure)
                .orElse("Run `thaw verify` to list the differences, then `thaw repair`.");
    }

    /** ClickHouse's value goes with ClickHouse's name for the column. */
    private static String describe(Table table, Difference row) {
        if (row.cells().isEmpty()) {
            return "The row with " + row.symptom() + ".";
        }
        Difference.Cell cell = row.cells().get(0);
        String column = table.columns().stream()
                .filter(each -> each.sourceName().equals(cell.column()))
                .map(Column::targetName)
                .findAny()
                .orElse(cell.column());
        return "For key " + row.key() + ", " + column + " is " + Difference.Cell.shown(cell.actual())
                + " in ClickHouse and should be " + Difference.Cell.shown(cell.expected()) + ".";
    }
}
