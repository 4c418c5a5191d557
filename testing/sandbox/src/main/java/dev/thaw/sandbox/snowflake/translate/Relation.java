package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.List;
import java.util.stream.IntStream;

/** A query in DuckDB's SQL, whose columns are the given fields by position. */
public record Relation(String sql, List<Field> fields) {
    /** How a {@code FROM} clause names it: with columns c1, c2 and so on. */
    public String as(String alias) {
        List<String> columns =
                IntStream.rangeClosed(1, fields.size()).mapToObj(i -> "c" + i).toList();
        return "(" + sql + ") AS " + alias + "(" + String.join(", ", columns) + ")";
    }

    List<Sql> values(String alias) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> Sql.of(fields.get(i).type(), "%s.c%s", alias, i + 1))
                .toList();
    }

    From from(Name name, String alias) {
        List<Sql> values = values(alias);
        return new From(
                as(alias),
                IntStream.range(0, fields.size())
                        .mapToObj(i -> new Scope.Column(name, fields.get(i).name(), values.get(i), false))
                        .toList());
    }

    Relation renamed(List<String> names) {
        if (names.size() > fields.size()) {
            throw SnowflakeException.compilation("002026", "42601", "Invalid column definition list");
        }
        return new Relation(
                sql,
                IntStream.range(0, fields.size())
                        .mapToObj(i -> i < names.size()
                                ? new Field(names.get(i), fields.get(i).type())
                                : fields.get(i))
                        .toList());
    }

    Relation castTo(List<DataType> types, Context context) {
        if (types.equals(fields.stream().map(Field::type).toList())) {
            return this;
        }
        String alias = context.newName();
        List<Sql> values = values(alias);
        List<Sql> cast = IntStream.range(0, types.size())
                .mapToObj(i -> context.casts().cast(values.get(i), types.get(i)))
                .toList();
        return new Relation(
                "SELECT " + Sql.join(", ", cast) + " FROM " + as(alias),
                IntStream.range(0, types.size())
                        .mapToObj(i -> new Field(fields.get(i).name(), types.get(i)))
                        .toList());
    }
}
