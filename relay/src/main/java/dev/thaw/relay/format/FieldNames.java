package dev.thaw.relay.format;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.type.Encoding;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The index of the column that a field's name stands for: a name as it is spelt, or else in any case. */
public final class FieldNames {
    public static final int UNKNOWN = -2;
    private static final int IGNORED = -1;

    private final List<Column> columns;
    private final Map<String, Integer> exact = new LinkedHashMap<>();
    private final Map<String, Integer> lowerCase = new LinkedHashMap<>();
    private final Map<Integer, Encoding> encodings = new HashMap<>();

    public FieldNames(Table table, TopicConfig topic) {
        this.columns = table.columns();
        add(column -> List.of(column.sourceName()));
        add(column -> List.of(column.targetName(), column.field()));
        add(Column::formerNames);
        table.ignoreFields()
                .forEach(name -> exact.putIfAbsent(name, lowerCase.computeIfAbsent(fold(name), key -> IGNORED)));
        topic.encodings().forEach((name, encoding) -> encodings.put(indexOf(name), encoding));
    }

    private void add(Function<Column, List<String>> names) {
        for (int index = 0; index < columns.size(); index++) {
            Column column = columns.get(index);
            for (String name : column.sourceType().isDerived() ? List.<String>of() : names.apply(column)) {
                exact.putIfAbsent(name, index);
                lowerCase.putIfAbsent(fold(name), index);
            }
        }
    }

    /** By way of upper case, since some capitals have two small letters. */
    private static String fold(String name) {
        StringBuilder folded = new StringBuilder(name.length());
        name.codePoints()
                .forEach(letter -> folded.appendCodePoint(Character.toLowerCase(Character.toUpperCase(letter))));
        return folded.toString();
    }

    public int indexOf(Column column) {
        return columns.indexOf(column);
    }

    /** Negative for a field that is no column, and {@link #UNKNOWN} unless that is under {@code ignoreFields}. */
    public int indexOf(String field) {
        Integer index = exact.get(field);
        return index != null ? index : lowerCase.getOrDefault(fold(field), UNKNOWN);
    }

    public boolean isColumn(String field) {
        return indexOf(field) >= 0;
    }

    /** What {@code topic.encodings} says that a column's field holds. */
    public @Nullable Encoding encodingOf(Column column) {
        return encodings.get(indexOf(column));
    }

    @Nullable
    Encoding encodingOf(String field) {
        return isColumn(field) ? encodings.get(indexOf(field)) : null;
    }

    /** The names that are tried first. */
    public Map<String, Integer> exact() {
        return Collections.unmodifiableMap(exact);
    }

    public Map<String, Integer> lowerCase() {
        return Collections.unmodifiableMap(lowerCase);
    }
}
