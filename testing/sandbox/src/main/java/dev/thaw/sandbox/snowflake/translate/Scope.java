package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The names that an expression can use: a query's columns, then its aliases, then those of the queries around it. */
final class Scope {
    /** The name of a generator's row number, which no statement can spell. */
    static final String ROW_NUMBER = "\0row";

    /** A column that {@code USING} has merged with another is reached only through its table. */
    record Column(Name table, String name, Sql value, boolean merged) {}

    private final @Nullable Scope outer;
    private final List<Column> columns;
    private final Map<String, Relation> commonTables;
    private final Map<String, Sql> aliases = new HashMap<>();

    private Scope(@Nullable Scope outer, List<Column> columns, Map<String, Relation> commonTables) {
        this.outer = outer;
        this.columns = columns;
        this.commonTables = commonTables;
    }

    static Scope empty() {
        return new Scope(null, List.of(), Map.of());
    }

    Scope inner(List<Column> innerColumns) {
        return new Scope(this, innerColumns, commonTables);
    }

    Scope withCommonTable(String name, Relation relation) {
        Map<String, Relation> more = new HashMap<>(commonTables);
        more.put(name, relation);
        return new Scope(this, List.of(), more);
    }

    Optional<Relation> commonTable(Name name) {
        return Optional.ofNullable(name.parts().size() == 1 ? commonTables.get(name.last()) : null);
    }

    void addAlias(String name, Sql value) {
        aliases.putIfAbsent(name, value);
    }

    Optional<Sql> rowNumber() {
        return columns.stream()
                .filter(column -> column.name().equals(ROW_NUMBER))
                .map(Column::value)
                .findFirst();
    }

    List<Column> expand(Expression.Star star) {
        List<Column> found = within(star.qualifier()).stream()
                .filter(column -> !star.excluded().contains(column.name()))
                .toList();
        if (found.isEmpty()) {
            throw SnowflakeException.compilation("000933", "42601", "SELECT with no columns");
        }
        return found;
    }

    Sql resolve(Name name) {
        List<Column> candidates = within(name.parent());
        List<Column> found = candidates.stream()
                .filter(column -> column.name().equals(name.last()))
                .toList();
        if (found.size() > 1) {
            throw SnowflakeException.compilation("002028", "42601", "ambiguous column name '" + name + "'");
        }
        if (found.size() == 1) {
            return found.get(0).value();
        }
        int position = name.last().matches("\\$\\d{1,6}")
                ? Integer.parseInt(name.last().substring(1))
                : 0;
        if (position >= 1 && position <= candidates.size()) {
            return candidates.get(position - 1).value();
        }
        Sql alias = name.parts().size() == 1 ? aliases.get(name.last()) : null;
        if (alias != null) {
            return alias;
        }
        if (outer == null) {
            throw SnowflakeException.invalidIdentifier(name.toString());
        }
        return outer.resolve(name);
    }

    private List<Column> within(Name table) {
        return columns.stream()
                .filter(column -> table.parts().isEmpty()
                        ? !column.merged()
                        : column.table().endsWith(table))
                .filter(column -> !column.name().equals(ROW_NUMBER))
                .toList();
    }
}
