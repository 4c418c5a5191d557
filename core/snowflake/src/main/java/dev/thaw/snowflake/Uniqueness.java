package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.list;
import static dev.thaw.snowflake.SnowflakeSql.name;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Counts, exactly and in one scan, how far sets of columns tell a table's rows apart. */
public final class Uniqueness {
    private Uniqueness() {}

    /** The sets that have a different value, with no NULL in it, in every row. */
    public static List<List<Column>> keysAmong(Snowflake session, SourceName table, List<List<Column>> candidates) {
        String counts = candidates.stream()
                .map(columns -> ", COUNT(DISTINCT " + list(columns, SnowflakeSql::name) + ")")
                .collect(joining());
        return SourceSession.toRead(session, table).one("SELECT COUNT(*)" + counts + " FROM " + name(table), row -> {
            List<List<Column>> keys = new ArrayList<>();
            for (int i = 0; i < candidates.size(); i++) {
                if (row.getLong(i + 2) == row.getLong(1)) {
                    keys.add(candidates.get(i));
                }
            }
            return keys;
        });
    }

    /** A query for the user, which lists the keys that are NULL or not unique. */
    public static String badKeysQuery(Table table) {
        return badKeysQuery(table, SnowflakeSql::name, name(table.source()));
    }

    static String badKeysQuery(Table table, Function<Column, String> selected, String from) {
        List<Column> key = table.keyColumns();
        return "SELECT %s, COUNT(*) FROM %s GROUP BY %s HAVING COUNT(*) > 1 OR %s"
                .formatted(
                        list(key, selected),
                        from,
                        list(key, SnowflakeSql::name),
                        key.stream().map(column -> name(column) + " IS NULL").collect(joining(" OR ")));
    }
}
