package dev.thaw.model.table;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Columns that are gone while others are new. If those were renames, older producers would go on to write NULL over their values
 * in Snowflake, so Thaw asks.
 *
 * @param renamed from the old name to the new, as far as the operator has said
 * @param isExplained whether the operator has said of a name that it is new, or whose it was
 */
record PossibleRenames(Drift drift, Map<String, String> renamed, Predicate<String> isExplained) {
    /** @throws ThawException with one question for all of them */
    void requireNone() {
        List<String> lost = drift.table().sourceColumns().stream()
                .filter(column -> drift.found(column).isEmpty())
                .map(Column::sourceName)
                .filter(name -> !renamed.containsKey(name))
                .toList();
        List<String> added = drift.added().stream()
                .map(CatalogColumn::name)
                .filter(isExplained.negate())
                .toList();
        if (lost.isEmpty() || added.isEmpty()) {
            return;
        }
        Function<String, String> answer = name -> Identifiers.display(name) + ": {was: "
                + inPlaceOf(name)
                        .filter(lost::contains)
                        .map(Identifiers::display)
                        .orElse("OLD_NAME") + "}";
        throw ThawException.refused(
                "%s has lost the %s in Snowflake, and has the new %s. %s, add `%s` under `columns`. For a column that is really new, add `%s: {}`. Then run `thaw init`."
                        .formatted(
                                drift.table(),
                                columns(lost),
                                columns(added),
                                added.size() == 1 ? "If that is a rename" : "If those are renames",
                                added.stream().map(answer).collect(joining(", ")),
                                Identifiers.display(added.get(0))));
    }

    /** A renamed column keeps its place. */
    private Optional<String> inPlaceOf(String name) {
        List<Column> defined = drift.table().sourceColumns();
        int place = drift.catalog().stream()
                .map(CatalogColumn::name)
                .filter(other -> !drift.table().skipped().contains(other))
                .toList()
                .indexOf(name);
        return place < defined.size() ? Optional.of(defined.get(place).sourceName()) : Optional.empty();
    }

    private static String columns(List<String> names) {
        return (names.size() == 1 ? "column " : "columns ")
                + names.stream().map(Identifiers::display).collect(joining(", "));
    }
}
