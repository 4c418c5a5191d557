package dev.thaw.queries.compare;

import dev.thaw.core.ThawException;
import dev.thaw.queries.compare.Check.Tolerance;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import dev.thaw.queries.sql.TabSeparated;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches the columns of two answers, and turns the rows of either into lines that can be sorted. A line starts with
 * the row's identity: the key, or with no key every column that has no tolerance.
 */
final class Layout {

    /** What Thaw stores in a ClickHouse string. */
    private static final Set<Kind> STORED_AS_TEXT = EnumSet.of(Kind.JSON, Kind.TIME, Kind.TIMESTAMP);

    private final Check check;
    private final List<Field> oldFields;
    private final List<Field> newFields;
    private final List<String> columns;
    private final int identity;

    Layout(Check check, List<Field> oldFields, List<Field> newFields) {
        this.check = check;
        this.oldFields = oldFields;
        this.newFields = newFields;
        List<String> names = names(newFields, "new");
        List<String> oldNames = names(oldFields, "old");
        requireAll(oldNames, names, "The new side has no column %s. Name it alike, or list it under `ignore`.");
        requireAll(names, oldNames, "The old side has no column %s. Name it alike, or list it under `ignore`.");
        requireAll(check.key(), names, "`key` names %s, which is not among the compared columns.");
        requireAll(
                check.tolerances().keySet(), names, "`tolerance` names %s, which is not among the compared columns.");
        List<String> first = isKeyed()
                ? check.key()
                : names.stream()
                        .filter(name -> !check.tolerances().containsKey(name))
                        .toList();
        this.columns = Stream.concat(first.stream(), names.stream()).distinct().toList();
        this.identity = first.size();
    }

    private List<String> names(List<Field> fields, String side) {
        List<String> names = fields.stream()
                .map(field -> Suite.fold(field.name()))
                .filter(name -> !check.ignore().contains(name))
                .toList();
        if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
            throw ThawException.misconfigured("The " + side + " side needs one or more columns to compare, each with a"
                    + " name of its own. It has: " + String.join(", ", names) + ".");
        }
        return names;
    }

    private static void requireAll(Collection<String> wanted, List<String> present, String complaint) {
        List<String> missing =
                wanted.stream().filter(name -> !present.contains(name)).toList();
        if (!missing.isEmpty()) {
            throw ThawException.misconfigured(complaint.formatted(String.join(", ", missing)));
        }
    }

    boolean isKeyed() {
        return !check.key().isEmpty();
    }

    List<String> columns() {
        return columns;
    }

    /** How many of the columns are the identity. */
    int identity() {
        return identity;
    }

    @Nullable
    Tolerance tolerance(int column) {
        return check.tolerances().get(columns.get(column));
    }

    Function<@Nullable String[], String> oldLines() {
        return lines(oldFields, newFields);
    }

    Function<@Nullable String[], String> newLines() {
        return lines(newFields, oldFields);
    }

    private Function<@Nullable String[], String> lines(List<Field> own, List<Field> other) {
        int[] places = columns.stream().mapToInt(name -> place(own, name)).toArray();
        List<Kind> kinds = columns.stream()
                .map(name -> {
                    Kind kind = own.get(place(own, name)).kind();
                    Kind facing = other.get(place(other, name)).kind();
                    return kind == Kind.TEXT && STORED_AS_TEXT.contains(facing) ? facing : kind;
                })
                .toList();
        return row -> {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < places.length; i++) {
                String cell = row[places[i]];
                String spelt = cell == null ? null : Cells.spell(kinds.get(i), cell);
                line.append(TabSeparated.escape(spelt == null ? cell : spelt)).append('\t');
            }
            return line.toString();
        };
    }

    private static int place(List<Field> fields, String name) {
        return IntStream.range(0, fields.size())
                .filter(i -> Suite.fold(fields.get(i).name()).equals(name))
                .findFirst()
                .orElseThrow();
    }

    String identityOf(String line) {
        int end = 0;
        for (int i = 0; i < identity; i++) {
            end = line.indexOf('\t', end) + 1;
        }
        return line.substring(0, end);
    }

    /** Tabs, line ends and backslashes stay escaped, which suits a report. */
    List<@Nullable String> cells(String line) {
        List<@Nullable String> cells = new ArrayList<>(columns.size());
        for (int from = 0, to; from < line.length(); from = to + 1) {
            to = line.indexOf('\t', from);
            String cell = line.substring(from, to);
            cells.add(cell.equals(TabSeparated.NULL) ? null : cell);
        }
        return cells;
    }
}
