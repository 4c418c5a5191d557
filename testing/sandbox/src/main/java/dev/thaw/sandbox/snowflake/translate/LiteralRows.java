package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.syntax.Source;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows that are spelled out in the SQL. */
final class LiteralRows {
    private LiteralRows() {}

    static Relation values(Source.Values values, Context context, Scope outer) {
        ExpressionTranslator expressions = new ExpressionTranslator(context, outer);
        List<List<Sql>> rows = values.rows().stream()
                .map(row -> row.stream()
                        .map(expressions::translate)
                        .map(LiteralRows::allowed)
                        .toList())
                .toList();
        int width = rows.get(0).size();
        if (rows.stream().anyMatch(row -> row.size() != width)) {
            throw SnowflakeException.compilation("002020", "21S01", "The rows of a VALUES clause differ in length.");
        }
        List<Field> fields = IntStream.range(0, width)
                .mapToObj(i -> new Field(
                        "COLUMN" + (i + 1),
                        CommonType.of(
                                rows.stream().map(row -> row.get(i).type()).toList())))
                .toList();
        return relation(fields, rows, context);
    }

    static Relation of(Rows rows, Context context) {
        if (rows.values().isEmpty()) {
            List<Sql> nulls = Collections.nCopies(rows.fields().size(), Sql.NULL);
            return new Relation(relation(rows.fields(), List.of(nulls), context).sql() + " LIMIT 0", rows.fields());
        }
        return relation(
                rows.fields(),
                rows.values().stream()
                        .map(row -> row.stream().map(Sql::literal).toList())
                        .toList(),
                context);
    }

    /** Snowflake wants constants here, and takes no semi-structured value for one. */
    static Sql allowed(Sql value) {
        if (value.kind().isJson()) {
            throw SnowflakeException.compilation(
                    "002014",
                    "22000",
                    "Invalid expression [PARSE_JSON or another " + value.type() + "] in VALUES clause");
        }
        return value;
    }

    private static Relation relation(List<Field> fields, List<List<Sql>> rows, Context context) {
        String sql = rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> context.casts()
                                .cast(row.get(i), fields.get(i).type())
                                .text())
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "VALUES ", ""));
        return new Relation(sql, fields);
    }
}
