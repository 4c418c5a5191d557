package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.syntax.Query;
import dev.thaw.sandbox.snowflake.syntax.Source;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.Collections;
import java.util.List;

/**
 * Translates one statement from Snowflake's SQL to DuckDB's. It resolves every name and works out every type by
 * Snowflake's rules, and leaves DuckDB only the execution.
 *
 * <p>The statement sees what was committed when its translator was made.
 */
public final class Translator {
    private final Context context;

    public Translator(Session session, List<Expression> binds, boolean describeOnly) {
        this.context = new Context(session, binds, describeOnly);
    }

    public Relation query(Query query) {
        Relation rows = new QueryTranslator(context).translate(query, Scope.empty());
        if (!context.describeOnly() && !context.usage().tables().isEmpty()) {
            context.session().requireWarehouse();
        }
        return rows;
    }

    /** A query for the new rows: a null in the place of their id, then every column of the table. */
    public String insert(Table table, Statement.Insert insert) {
        Source source = insert.rows();
        if (source instanceof Source.Values values) {
            Assignments assignments = new Assignments(context, table);
            source = new Source.Values(values.rows().stream()
                    .map(row -> assignments.withDefaults(insert.columns(), row))
                    .toList());
        }
        return insert(table, insert.columns(), new SourceTranslator(context).relation(source, Scope.empty()));
    }

    public String insert(Table table, List<String> columns, Relation rows) {
        String alias = context.newName();
        List<Sql> values = new Assignments(context, table).inserted(columns, rows.values(alias));
        return "SELECT NULL, " + Sql.join(", ", values) + " FROM " + rows.as(alias);
    }

    /** Repeats one row of {@code VALUES} for each row of a DuckDB table of text, whose columns are $1, $2 and so on. */
    public String insertForEach(Table table, List<String> columns, List<Expression> row, String bound, int width) {
        From from = new Relation("SELECT * FROM " + bound, Collections.nCopies(width, new Field("", DataType.TEXT)))
                .from(Name.of(), context.newName());
        ExpressionTranslator expressions =
                new ExpressionTranslator(context, Scope.empty().inner(from.columns()));
        Assignments assignments = new Assignments(context, table);
        List<Sql> values = assignments.withDefaults(columns, row).stream()
                .map(value -> LiteralRows.allowed(expressions.translate(value)))
                .toList();
        return "SELECT NULL, " + Sql.join(", ", assignments.inserted(columns, values)) + " FROM " + from.sql();
    }

    /**
     * A query with a row for each thing to do: the {@code verb}, the {@code row_id} or null for a new row,
     * and then, unless all are deletions, the new value of every column.
     */
    public String change(Table table, Statement.Change change) {
        return new ChangeTranslator(context, table, change).translate();
    }

    /** A query for the number of rows that fail the check, among stored rows whose columns are named by their ids. */
    public String violations(Table table, Rule.Check check, String rows) {
        List<Scope.Column> columns = table.columns().stream()
                .map(column ->
                        new Scope.Column(table.name(), column.name(), Sql.of(column.type(), "%s", column.id()), false))
                .toList();
        Sql condition = new ExpressionTranslator(context, Scope.empty().inner(columns))
                .condition(Parser.expression(check.clause()));
        return "SELECT count(*) FROM (" + rows + ") WHERE NOT " + condition;
    }

    public String defaultValue(Table table, Column column) {
        return context.casts()
                .cast(new Assignments(context, table).defaultValue(column), column.type())
                .text();
    }
}
