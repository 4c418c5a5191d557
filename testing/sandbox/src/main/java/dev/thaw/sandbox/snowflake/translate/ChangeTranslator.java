package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.storage.TableStore;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Statement.Change;
import dev.thaw.sandbox.snowflake.syntax.Statement.Clause;
import dev.thaw.sandbox.snowflake.syntax.Statement.Verb;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Translates {@code UPDATE}, {@code DELETE} and {@code MERGE} into a query for what they would do. */
final class ChangeTranslator {
    private static final List<Field> ROW_IDENTITY = List.of(new Field(TableStore.ROW, DataType.COUNT));

    /** A deletion has no values. */
    private record Branch(Verb verb, String condition, List<Sql> values) {}

    private final Context context;
    private final Table table;
    private final Change change;
    private final From source;
    private final String target;
    private final List<Sql> old;
    private final Sql row;
    private final ExpressionTranslator overBoth;

    ChangeTranslator(Context context, Table table, Change change) {
        this.context = context;
        this.table = table;
        this.change = change;
        this.source = change.source() == null
                ? new From("", List.of())
                : new SourceTranslator(context).translate(change.source(), Scope.empty());

        int width = table.columns().size();
        Name name = change.alias() == null ? table.name() : Name.of(change.alias());
        From rows = new TableReader(context, table).current(ROW_IDENTITY).from(name, context.newName());
        List<Scope.Column> columns = rows.columns().subList(0, width);
        this.target = rows.sql();
        this.old = columns.stream().map(Scope.Column::value).toList();
        this.row = rows.columns().get(width).value();
        this.overBoth =
                over(Stream.concat(columns.stream(), source.columns().stream()).toList());
    }

    String translate() {
        List<Branch> branches = change.clauses().stream().map(this::branch).toList();
        List<String> outputs = new ArrayList<>(List.of(
                choose(branches, branch -> "'" + branch.verb() + "'") + " AS verb", row + " AS row_id"));
        if (branches.stream().anyMatch(branch -> branch.verb() != Verb.DELETE)) {
            for (int i = 0; i < old.size(); i++) {
                int column = i;
                outputs.add(choose(
                                branches,
                                branch -> branch.values().isEmpty()
                                        ? "NULL"
                                        : branch.values().get(column).text())
                        + " AS v" + i);
            }
        }
        return "SELECT * FROM (SELECT " + String.join(", ", outputs) + " FROM " + pairs() + ") WHERE verb IS NOT NULL";
    }

    private String pairs() {
        Sql condition = overBoth.condition(change.condition());
        if (change.source() == null) {
            return target + " WHERE " + condition;
        }
        return source.sql() + (change.verb() == Verb.MERGE ? " LEFT JOIN " : " JOIN ") + target + " ON " + condition;
    }

    private Branch branch(Clause clause) {
        if (clause.verb() == Verb.DELETE) {
            return new Branch(
                    Verb.DELETE, row + " IS NOT NULL AND " + overBoth.condition(clause.condition()), List.of());
        }
        boolean inserting = clause.verb() == Verb.INSERT;
        ExpressionTranslator expressions = inserting ? over(source.columns()) : overBoth;
        Assignments assignments = new Assignments(context, table);
        List<Sql> values = assignments.withDefaults(clause.columns(), clause.values()).stream()
                .map(expressions::translate)
                .toList();
        return new Branch(
                clause.verb(),
                row + (inserting ? " IS NULL AND " : " IS NOT NULL AND ") + expressions.condition(clause.condition()),
                inserting
                        ? assignments.inserted(clause.columns(), values)
                        : assignments.updated(clause.columns(), values, old));
    }

    private ExpressionTranslator over(List<Scope.Column> columns) {
        return new ExpressionTranslator(context, Scope.empty().inner(columns));
    }

    private static String choose(List<Branch> branches, Function<Branch, String> result) {
        return branches.stream()
                .map(branch -> " WHEN " + branch.condition() + " THEN " + result.apply(branch))
                .collect(Collectors.joining("", "CASE", " END"));
    }
}
