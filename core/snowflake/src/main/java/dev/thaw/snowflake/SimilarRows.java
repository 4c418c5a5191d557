package dev.thaw.snowflake;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.JsonType;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Finds rows by their contents, for a table that has no key to find them by. */
public record SimilarRows(Snowflake session, Table table) {
    private static final int MAX_STATEMENT_CHARACTERS = 200_000;
    private static final int MAX_VALUE_CHARACTERS = 50_000;

    /** For each row, how many have all of its values that are not NULL and that Snowflake can compare exactly. It scans the table. */
    public List<Long> count(List<Row> rows) {
        List<Long> counts = new ArrayList<>();
        StringJoiner select = new StringJoiner(", ");
        for (int i = 0; i < rows.size(); i++) {
            select.add("COUNT(IFF(" + isLike(rows.get(i)) + ", 1, NULL))");
            if (i == rows.size() - 1 || select.length() > MAX_STATEMENT_CHARACTERS) {
                int columns = i + 1 - counts.size();
                counts.addAll(session.one("SELECT " + select + " FROM " + SnowflakeSql.name(table.source()), row -> {
                    List<Long> some = new ArrayList<>();
                    while (some.size() < columns) {
                        some.add(row.getLong(some.size() + 1));
                    }
                    return some;
                }));
                select = new StringJoiner(", ");
            }
        }
        return counts;
    }

    private String isLike(Row row) {
        StringJoiner all = new StringJoiner(" AND ").setEmptyValue("FALSE");
        for (Column column : table.sourceColumns()) {
            String text = SnowflakeSql.text(row.get(table.columns().indexOf(column)));
            if (text != null
                    && text.length() <= MAX_VALUE_CHARACTERS
                    && all.length() <= MAX_STATEMENT_CHARACTERS
                    && (column.sourceType().comparesAlike() || column.sourceType() instanceof JsonType)) {
                all.add(SnowflakeSql.name(column) + " = "
                        + SnowflakeSql.fromText(column.sourceType(), SnowflakeSql.literal(text)));
            }
        }
        return all.toString();
    }
}
