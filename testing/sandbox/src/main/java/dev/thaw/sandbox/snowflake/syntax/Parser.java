package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Statement.Change;
import dev.thaw.sandbox.snowflake.syntax.Statement.Clause;
import dev.thaw.sandbox.snowflake.syntax.Statement.TransactionControl;
import dev.thaw.sandbox.snowflake.syntax.Statement.Verb;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns Snowflake SQL into a {@link Statement}. */
public final class Parser {
    private static final Pattern LOCATION = Pattern.compile("@((?:\"[^\"]*\"|[^/\"])+)/?(.*)");

    public record Parsed(Statement statement, int bindCount) {}

    private final Tokens tokens;
    private final QueryParser queries;
    private final TableParser tables;
    private final DefinitionParser definitions;

    private Parser(String text) {
        this.tokens = new Tokens(text);
        this.queries = new QueryParser(tokens);
        this.tables = new TableParser(tokens, queries);
        this.definitions = new DefinitionParser(tokens, tables);
    }

    public static Parsed statement(String text) {
        return whole(text, parser -> new Parsed(parser.onlyStatement(), parser.tokens.bindCount()));
    }

    public static Query query(String text) {
        return whole(text, parser -> parser.queries.query());
    }

    public static Expression expression(String text) {
        return whole(text, parser -> parser.queries.expression());
    }

    public static DataType type(String text) {
        return whole(text, parser -> TypeParser.parse(parser.tokens));
    }

    public static Name name(String text) {
        return whole(text, parser -> parser.tokens.name());
    }

    /** The keys and indexes in a path such as {@code a.b[0]}. */
    public static List<Expression> path(String text) {
        Expression.Call get =
                (Expression.Call) whole(text.startsWith("[") ? text : ":" + text, it -> it.queries.path());
        return get.arguments().subList(1, get.arguments().size());
    }

    private static <T> T whole(String text, Function<Parser, T> rule) {
        Parser parser = new Parser(text);
        T parsed = rule.apply(parser);
        if (!parser.tokens.at(Form.END)) {
            throw parser.tokens.unexpected();
        }
        return parsed;
    }

    private Statement onlyStatement() {
        Statement statement = anyStatement();
        if (!tokens.atEnd()) {
            throw tokens.unexpected();
        }
        int count = 1;
        while (tokens.accept(";")) {
            count += tokens.atEnd() ? 0 : 1;
            tokens.skipToEnd();
        }
        if (count > 1) {
            throw new SnowflakeException(
                    "000008",
                    "0A000",
                    "Actual statement count " + count + " did not match the desired statement count 1.");
        }
        return statement;
    }

    private Statement anyStatement() {
        return switch (tokens.peek().value()) {
            case "SELECT", "WITH", "(" -> new Statement.Select(queries.query());
            case "INSERT" -> insert();
            case "UPDATE" -> update();
            case "DELETE" -> delete();
            case "TRUNCATE" -> truncate();
            case "MERGE" -> merge();
            case "BEGIN", "START", "COMMIT", "ROLLBACK" -> transactionControl();
            case "USE" -> use();
            case "SHOW" -> show();
            case "DESCRIBE", "DESC" -> describe();
            case "EXPLAIN" -> explain();
            case "COPY" -> unload();
            case "LIST" -> new Statement.ListFiles(location("LIST"));
            case "REMOVE" -> new Statement.RemoveFiles(location("REMOVE"));
            case "CREATE" -> definitions.create();
            case "DROP" -> definitions.drop();
            case "GRANT", "REVOKE" -> definitions.privileges();
            case "ALTER" -> alter();
            default -> throw tokens.unexpected();
        };
    }

    private Statement alter() {
        if (tokens.accept("ALTER", "SESSION")) {
            return alterSession();
        }
        if (tokens.accept("ALTER", "USER")) {
            if (!tokens.atAny("SET", "UNSET")) {
                tokens.identifier();
            }
            return new Statement.AlterUser(alterSession());
        }
        if (tokens.at("ALTER", "VIEW")) {
            return definitions.alterView();
        }
        return tokens.at("ALTER", "TAG") ? definitions.alterTag() : tables.alterTable();
    }

    private Statement unload() {
        Statement.Location into = location("COPY", "INTO");
        tokens.expect("FROM");
        Query query = tokens.inParentheses(queries::query);
        tokens.expect("FILE_FORMAT", "=");
        return new Statement.Unload(into, query, tokens.inParentheses(tables::options), tables.options());
    }

    /** Only in quotes, as in {@code '@db.schema.stage/path/'}. */
    private Statement.Location location(String... after) {
        tokens.expect(after);
        Matcher parts = LOCATION.matcher(tokens.take(Form.STRING));
        if (!parts.matches()) {
            throw SnowflakeException.unsupported("a location that is not a named stage");
        }
        return new Statement.Location(name(parts.group(1)), parts.group(2));
    }

    private Statement explain() {
        tokens.expect("EXPLAIN", "SELECT", "*", "FROM");
        return new Statement.Explain(tokens.name());
    }

    private Statement insert() {
        tokens.expect("INSERT", "INTO");
        return new Statement.Insert(
                tokens.name(),
                queries.columnList(),
                tokens.at("VALUES") ? queries.values() : new Source.Derived(queries.query(), false));
    }

    private Statement update() {
        tokens.expect("UPDATE");
        Name table = tokens.name();
        String alias = queries.alias();
        Clause clause = assignments(Expression.TRUE);
        return new Change(
                Verb.UPDATE, table, alias, tokens.accept("FROM") ? queries.from() : null, where(), List.of(clause));
    }

    private Statement delete() {
        tokens.expect("DELETE", "FROM");
        return new Change(
                Verb.DELETE,
                tokens.name(),
                queries.alias(),
                tokens.accept("USING") ? queries.from() : null,
                where(),
                List.of(deletion(Expression.TRUE)));
    }

    private Statement truncate() {
        tokens.expect("TRUNCATE");
        tokens.accept("TABLE");
        tokens.accept("IF", "EXISTS");
        return new Change(
                Verb.TRUNCATE, tokens.name(), null, null, Expression.TRUE, List.of(deletion(Expression.TRUE)));
    }

    private Statement merge() {
        tokens.expect("MERGE", "INTO");
        Name table = tokens.name();
        String alias = queries.alias();
        tokens.expect("USING");
        Source source = queries.source();
        tokens.expect("ON");
        Expression condition = queries.expression();
        List<Clause> clauses = new ArrayList<>();
        do {
            clauses.add(mergeClause());
        } while (tokens.at("WHEN"));
        return new Change(Verb.MERGE, table, alias, source, condition, clauses);
    }

    private Clause mergeClause() {
        tokens.expect("WHEN");
        boolean matched = !tokens.accept("NOT");
        tokens.expect("MATCHED");
        Expression condition = tokens.accept("AND") ? queries.expression() : Expression.TRUE;
        tokens.expect("THEN");
        if (!matched) {
            tokens.expect("INSERT");
            List<String> columns = queries.columnList();
            tokens.expect("VALUES");
            return new Clause(Verb.INSERT, condition, columns, tokens.listInParentheses(queries::expression));
        }
        if (tokens.accept("DELETE")) {
            return deletion(condition);
        }
        tokens.expect("UPDATE");
        return assignments(condition);
    }

    private Clause assignments(Expression condition) {
        tokens.expect("SET");
        List<String> columns = new ArrayList<>();
        List<Expression> values = tokens.list(() -> {
            columns.add(tokens.name().last());
            tokens.expect("=");
            return queries.expression();
        });
        return new Clause(Verb.UPDATE, condition, columns, values);
    }

    private static Clause deletion(Expression condition) {
        return new Clause(Verb.DELETE, condition, List.of(), List.of());
    }

    private Expression where() {
        return tokens.accept("WHERE") ? queries.expression() : Expression.TRUE;
    }

    private Statement transactionControl() {
        Token verb = tokens.next();
        tokens.acceptAny("TRANSACTION", "WORK");
        return verb.is("START") ? TransactionControl.BEGIN : TransactionControl.valueOf(verb.value());
    }

    private Statement use() {
        tokens.expect("USE");
        boolean named = tokens.atAny("DATABASE", "SCHEMA", "ROLE", "WAREHOUSE");
        String kind = named ? tokens.next().value() : tokens.peek(1).is(".") ? "SCHEMA" : "DATABASE";
        return new Statement.Use(kind, tokens.name());
    }

    private Statement.AlterSession alterSession() {
        if (tokens.accept("UNSET")) {
            return new Statement.AlterSession(Map.of(), tokens.list(tokens::identifier));
        }
        tokens.expect("SET");
        return new Statement.AlterSession(tables.options(), List.of());
    }

    private Statement show() {
        tokens.expect("SHOW");
        if (tokens.accept("GRANTS", "TO", "ROLE")) {
            return new Statement.Show("GRANTS TO ROLE", "%", "", Name.of(tokens.identifier()));
        }
        if (tokens.accept("GRANTS", "ON", "TABLE")) {
            return new Statement.Show("GRANTS ON TABLE", "%", "", tokens.name());
        }
        String subject = tokens.accept("FUTURE", "GRANTS") ? "FUTURE GRANTS" : tokens.take(Form.WORD);
        String like = tokens.accept("LIKE") ? tokens.take(Form.STRING) : "%";
        if (!tokens.accept("IN")) {
            return new Statement.Show(subject, like, "", Name.of());
        }
        String scope = tokens.atAny("ACCOUNT", "DATABASE", "SCHEMA", "SESSION", "USER")
                ? tokens.next().value()
                : "";
        return new Statement.Show(subject, like, scope, tokens.atEnd() ? Name.of() : tokens.name());
    }

    private Statement describe() {
        tokens.next();
        if (tokens.accept("STAGE")) {
            return new Statement.DescribeStage(tokens.name());
        }
        tokens.expect(tokens.at("VIEW") ? "VIEW" : "TABLE");
        return new Statement.Describe(tokens.name());
    }
}
