package dev.thaw.queries.advise;

import dev.thaw.model.table.Column;
import java.util.List;
import java.util.Set;

/**
 * One place in a query that reads the table.
 *
 * @param filtered the columns that it compares with something other than a column
 * @param joined the columns that it needs to equal another column
 * @param conditions the part of its filter that can be run again
 */
record Read(Set<Column> filtered, Set<Column> joined, List<Condition<String>> conditions) {
    boolean narrows() {
        return !filtered.isEmpty() || !joined.isEmpty();
    }
}
