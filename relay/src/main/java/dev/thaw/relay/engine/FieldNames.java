package dev.thaw.relay.engine;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.type.Encoding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which column each name stands for: a name as it is spelt, or else in any case. Columns are numbered from 1. */
final class FieldNames {
    static final int IGNORED = 0;
    static final int UNKNOWN = -1;

    final Map<String, Integer> exact = new LinkedHashMap<>();
    final Map<String, Integer> lowerCase = new LinkedHashMap<>();
    private final Table table;
    private final TopicConfig topic;

    FieldNames(Table table, TopicConfig topic) {
        this.table = table;
        this.topic = topic;
        add(column -> List.of(column.sourceName()));
        add(column -> List.of(column.targetName(), column.field()));
        add(Column::formerNames);
        table.ignoreFields().forEach(name -> add(name, IGNORED));
    }

    private void add(Function<Column, List<String>> names) {
        table.columns().stream()
                .filter(column -> !column.sourceType().isDerived())
                .forEach(column -> names.apply(column).forEach(name -> add(name, numberOf(column))));
    }

    private void add(String name, int number) {
        exact.putIfAbsent(name, number);
        lowerCase.putIfAbsent(name.toLowerCase(Locale.ROOT), number);
    }

    int numberOf(Column column) {
        return table.columns().indexOf(column) + 1;
    }

    int numberOf(String field) {
        return exact.getOrDefault(field, lowerCase.getOrDefault(field.toLowerCase(Locale.ROOT), UNKNOWN));
    }

    /** What {@code topic.encodings} says of a column. */
    @Nullable
    Encoding encodingOf(Column column) {
        return topic.encodings().entrySet().stream()
                .filter(entry -> numberOf(entry.getKey()) == numberOf(column))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }
}
