package dev.thaw.model.table;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A table in ClickHouse. */
public record TargetName(String database, String table) {
    public static TargetName parse(String text) {
        List<String> parts = Identifiers.split(text, UnaryOperator.identity());
        if (parts.size() != 2) {
            throw new IllegalArgumentException("write " + text + " as database.table, such as default.orders.");
        }
        return new TargetName(parts.get(0), parts.get(1));
    }

    public TargetName sibling(String name) {
        return new TargetName(database, name);
    }

    @Override
    public String toString() {
        return Stream.of(database, table)
                .map(part -> part.contains(".") || part.contains("\"") ? Identifiers.quote(part) : part)
                .collect(joining("."));
    }

    /** The readers' view of a target whose config names none. */
    TargetName defaultView() {
        return sibling(table + "_current");
    }

    /** What each shard of a cluster has of this table. */
    public TargetName localTable() {
        return sibling(table + "_local");
    }
}
