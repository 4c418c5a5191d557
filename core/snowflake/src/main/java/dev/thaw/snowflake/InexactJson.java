package dev.thaw.snowflake;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.type.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The values of a column that JSON cannot hold as they are: those with a date, a time, a binary, a NaN, an infinity or
 * a double of 17 digits in them. A SQL NULL in an array, which becomes a JSON null, does not count. A shape
 * counts if it is a GeoJSON feature, whose properties WKB lacks.
 */
public record InexactJson(Column column, long values) {
    private static final int COLUMNS_PER_STATEMENT = 250;

    /** Scans those of the columns that can have such values, and returns the ones that do. */
    public static List<InexactJson> find(Snowflake session, SourceName table, List<Column> columns) {
        List<Column> json = columns.stream()
                .filter(column -> column.isInSource() && column.sourceType().canBeInexact())
                .toList();
        List<InexactJson> found = new ArrayList<>();
        if (json.isEmpty()) {
            return found;
        }
        // Only so does a SQL NULL in an array come back as itself.
        SourceSession.toRead(session, table).set(Map.of("STRICT_JSON_OUTPUT", "false"));
        for (int from = 0; from < json.size(); from += COLUMNS_PER_STATEMENT) {
            found.addAll(
                    count(session, table, json.subList(from, Math.min(json.size(), from + COLUMNS_PER_STATEMENT))));
        }
        return found.stream().filter(inexact -> inexact.values > 0).toList();
    }

    private static List<InexactJson> count(Snowflake session, SourceName table, List<Column> columns) {
        String sql = "SELECT " + SnowflakeSql.list(columns, InexactJson::counter) + " FROM " + SnowflakeSql.name(table);
        return session.one(sql, row -> {
            List<InexactJson> counts = new ArrayList<>();
            for (Column column : columns) {
                counts.add(new InexactJson(column, row.getLong(counts.size() + 1)));
            }
            return counts;
        });
    }

    private static String counter(Column column) {
        ColumnType type = column.sourceType();
        return "COUNT_IF(" + SnowflakeMapping.of(type).isInexact(type, SnowflakeSql.name(column)) + ")";
    }
}
