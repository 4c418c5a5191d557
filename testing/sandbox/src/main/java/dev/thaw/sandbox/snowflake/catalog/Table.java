package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The definition of a table.
 *
 * @param id its name in DuckDB; a table that replaces another has a new id, and so no history
 * @param alteredAt the time of the last DDL statement on it
 */
public record Table(
        String id,
        Name name,
        Lifetime lifetime,
        String owner,
        long createdAt,
        long alteredAt,
        List<Column> columns,
        TableOptions options,
        List<Rule> rules) {
    public static Table create(Name name, Lifetime lifetime, String owner, List<Column> columns) {
        return new Table(newId("t"), name, lifetime, owner, 0, 0, columns, TableOptions.DEFAULT, List.of());
    }

    static String newId(String prefix) {
        return prefix + "_" + Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), Character.MAX_RADIX);
    }

    public boolean temporary() {
        return lifetime == Lifetime.TEMPORARY;
    }

    public Optional<Column> findColumn(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    public Column column(String columnName) {
        return findColumn(columnName)
                .orElseThrow(() ->
                        SnowflakeException.invalidIdentifier(Name.of(columnName).toString()));
    }

    /** Present for a dynamic table. */
    public Optional<Rule.Refreshed> refreshed() {
        return rules(Rule.Refreshed.class).stream().findAny();
    }

    public List<Rule.Policy> policies() {
        return rules(Rule.Policy.class);
    }

    public <T extends Rule> List<T> rules(Class<T> kind) {
        return rules.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public boolean isStored(String kind) {
        return rules.contains(new Rule.Stored(kind));
    }

    public Table withName(Name newName) {
        return new Table(id, newName, lifetime, owner, createdAt, alteredAt, columns, options, rules);
    }

    public Table withCreationTime(long time) {
        return new Table(id, name, lifetime, owner, time, time, columns, options, rules);
    }

    public Table withAlterationTime(long time) {
        return new Table(id, name, lifetime, owner, createdAt, time, columns, options, rules);
    }

    public Table withColumns(List<Column> newColumns) {
        return new Table(id, name, lifetime, owner, createdAt, alteredAt, newColumns, options, rules);
    }

    public Table withOptions(TableOptions newOptions) {
        return new Table(id, name, lifetime, owner, createdAt, alteredAt, columns, newOptions, rules);
    }

    public Table withRules(List<Rule> newRules) {
        return new Table(id, name, lifetime, owner, createdAt, alteredAt, columns, options, newRules);
    }
}
