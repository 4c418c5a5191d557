package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Fits values into the columns of a table: their types, their defaults and {@code NOT NULL}. */
final class Assignments {
    private static final Pattern IDENTITY = Pattern.compile("IDENTITY START (-?\\d+) INCREMENT (-?\\d+) .*");

    private final Context context;
    private final Table table;

    Assignments(Context context, Table table) {
        this.context = context;
        this.table = table;
    }

    /** The columns that a statement names, or all if it names none. */
    List<Column> targets(List<String> names, int valueCount) {
        List<Column> targets = names.isEmpty()
                ? table.columns()
                : names.stream().map(table::column).toList();
        if (Set.copyOf(targets).size() < targets.size()) {
            throw SnowflakeException.compilation("002025", "42S21", "duplicate column name");
        }
        if (targets.size() != valueCount) {
            throw SnowflakeException.compilation(
                    "002020",
                    "21S01",
                    "Insert value list does not match column list expecting " + targets.size() + " but got "
                            + valueCount);
        }
        return targets;
    }

    /** Puts each target's default in the place of the keyword {@code DEFAULT}. */
    List<Expression> withDefaults(List<String> names, List<Expression> values) {
        List<Column> targets = targets(names, values.size());
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) instanceof Expression.Default ? defaultOf(targets.get(i)) : values.get(i))
                .toList();
    }

    /** A value for every column of a new row. */
    List<Sql> inserted(List<String> names, List<Sql> values) {
        List<Column> targets = targets(names, values.size());
        return table.columns().stream()
                .map(column -> fit(
                        targets.contains(column) ? values.get(targets.indexOf(column)) : defaultValue(column), column))
                .toList();
    }

    /** A value for every column of a changed row. */
    List<Sql> updated(List<String> names, List<Sql> values, List<Sql> old) {
        List<Column> targets = targets(names, values.size());
        return IntStream.range(0, table.columns().size())
                .mapToObj(i -> {
                    int assigned = targets.indexOf(table.columns().get(i));
                    return assigned < 0 ? old.get(i) : fit(values.get(assigned), targets.get(assigned));
                })
                .toList();
    }

    Sql defaultValue(Column column) {
        Matcher identity = IDENTITY.matcher(String.valueOf(column.defaultValue()));
        if (identity.matches()) {
            context.session().connection().execute("CREATE SEQUENCE IF NOT EXISTS " + column.id());
            return Sql.converted(
                    column.type(), "%s + (nextval('%s') - 1) * %s", identity.group(1), column.id(), identity.group(2));
        }
        return new ExpressionTranslator(context, Scope.empty()).translate(defaultOf(column));
    }

    private static Expression defaultOf(Column column) {
        if (IDENTITY.matcher(String.valueOf(column.defaultValue())).matches()) {
            throw SnowflakeException.unsupported("DEFAULT for an identity column");
        }
        return column.defaultValue() == null ? Expression.NULL : Parser.expression(column.defaultValue());
    }

    private Sql fit(Sql value, Column column) {
        Kind kind = column.type().kind();
        boolean coercible = kind.isJson() ? value.kind().isJson() : !kind.hasMembers() || value.kind() == kind;
        if (!coercible && value.kind() != Kind.NULL) {
            throw SnowflakeException.compilation(
                    "002023",
                    "22000",
                    "Expression type does not match column data type, expecting %s but got %s for column %s"
                            .formatted(column.type(), value.type(), column.name()));
        }
        Sql stored = context.casts().cast(value, column.type());
        if (column.nullable()) {
            return stored;
        }
        return Sql.of(column.type(), "coalesce(%s, %s)", stored, refusalOfNull(column, column.type()));
    }

    /** An expression of the given type that fails when it is evaluated. */
    static Sql refusalOfNull(Column column, DataType type) {
        return Sql.failure(type, "100072", "22000", Sql.quote("NULL result in a non-nullable column " + column.name()));
    }
}
