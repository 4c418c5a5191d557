package dev.thaw.snowflake;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and hashes given values as a migration would, without a table. */
public final class SnowflakeConstants {
    private SnowflakeConstants() {}

    public static List<@Nullable Object> readBack(Snowflake session, List<Column> columns, Row values) {
        return SourceSession.withThaws(session)
                .one(select(columns, SnowflakeSql::read, values), row -> SnowflakeSql.values(columns, row));
    }

    private static String select(List<Column> columns, Function<Column, String> expression, Row values) {
        List<String> constants = new ArrayList<>();
        for (Column column : columns) {
            String text = SnowflakeSql.text(values.get(constants.size()));
            constants.add(SnowflakeSql.fromText(column.sourceType(), text == null ? "NULL" : SnowflakeSql.literal(text))
                    + " AS " + SnowflakeSql.name(column));
        }
        return "SELECT " + SnowflakeSql.list(columns, expression) + " FROM (SELECT " + String.join(", ", constants)
                + ")";
    }

    public static List<Long> hashes(Snowflake session, List<Column> columns, Row values) {
        String sql = select(columns, column -> SnowflakeSql.hash(List.of(column)), values);
        return SourceSession.withThaws(session).one(sql, row -> {
            List<Long> hashes = new ArrayList<>();
            while (hashes.size() < columns.size()) {
                hashes.add(row.getBigDecimal(hashes.size() + 1).longValue());
            }
            return hashes;
        });
    }
}
