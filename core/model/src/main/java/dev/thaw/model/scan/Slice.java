package dev.thaw.model.scan;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Part of a table: the rows in some minutes, and of those only the ones whose key hash leaves one of the remainders.
 *
 * @param modulus 1 for all rows in the minutes
 */
public record Slice(Minutes minutes, int modulus, List<Long> remainders) {
    public static Slice of(Minutes minutes) {
        return new Slice(minutes, 1, List.of(0L));
    }

    /**
     * The slice as a condition, in SQL that both warehouses share.
     *
     * @param name quotes a column
     * @param within gives the condition for a range of the time column
     * @param remainder the SQL for a row's remainder
     */
    public String condition(
            Table table,
            Function<Column, String> name,
            BiFunction<Column, Minutes.Range, String> within,
            String remainder) {
        Column time = table.timeColumn().orElse(null);
        List<String> anyOf = new ArrayList<>();
        if (minutes.contains(Minutes.NONE)) {
            anyOf.add(time == null || minutes.isAll() ? "TRUE" : name.apply(time) + " IS NULL");
        }
        if (time != null && !minutes.isAll()) {
            minutes.ranges().stream()
                    .filter(range -> range.to() > Minutes.NONE + 1)
                    .forEach(range -> anyOf.add(within.apply(time, range)));
        }
        String shards =
                " AND " + remainder + remainders.stream().map(String::valueOf).collect(joining(", ", " IN (", ")"));
        return "(" + (anyOf.isEmpty() ? "FALSE" : String.join(" OR ", anyOf)) + ")" + (modulus == 1 ? "" : shards);
    }
}
