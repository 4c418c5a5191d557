package dev.thaw.sandbox.snowflake.syntax;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression.Literal;
import dev.thaw.sandbox.snowflake.syntax.Query.Grouping;
import dev.thaw.sandbox.snowflake.syntax.Query.Item;
import dev.thaw.sandbox.snowflake.syntax.Source.Moment;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads queries and their {@code FROM} clauses. */
final class QueryParser {
    private static final Grouping UNGROUPED = new Grouping("", List.of());

    private final Tokens tokens;
    private final ExpressionParser expressions;

    QueryParser(Tokens tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens, this);
    }

    static Query everythingIn(Source source) {
        Item star = new Item(new Expression.Star(Name.of(), List.of()), "*");
        return new Query.Select(false, List.of(star), source, null, UNGROUPED, null, null);
    }

    Expression expression() {
        return expressions.expression();
    }

    Expression path() {
        return expressions.path(Expression.NULL);
    }

    boolean atSubquery() {
        return tokens.at("(", "SELECT") || tokens.at("(", "WITH");
    }

    Query query() {
        if (tokens.accept("WITH")) {
            if (tokens.at("RECURSIVE")) {
                throw SnowflakeException.unsupported("WITH RECURSIVE");
            }
            return with();
        }
        Query query = union();
        List<Query.Order> orderBy = orderBy();
        Expression limit = tokens.accept("LIMIT") ? expression() : Expression.NULL;
        Expression offset = tokens.accept("OFFSET") ? expression() : Expression.NULL;
        tokens.acceptAny("ROW", "ROWS");
        if (tokens.accept("FETCH")) {
            tokens.acceptAny("FIRST", "NEXT");
            limit = expression();
            tokens.acceptAny("ROW", "ROWS");
            tokens.accept("ONLY");
        }
        boolean plain = orderBy.isEmpty() && limit.equals(Expression.NULL) && offset.equals(Expression.NULL);
        if (!plain
                && limit.equals(Expression.NULL)
                && query instanceof Query.Ordered top
                && top.orderBy().isEmpty()) {
            return new Query.Ordered(top.query(), orderBy, top.limit(), offset);
        }
        return plain ? query : new Query.Ordered(query, orderBy, limit, offset);
    }

    List<Query.Order> orderBy() {
        return tokens.accept("ORDER", "BY") ? tokens.list(this::order) : List.of();
    }

    Source from() {
        Source left = source();
        while (true) {
            if (tokens.accept(",") || tokens.accept("CROSS", "JOIN")) {
                left = new Source.Join("INNER", left, source(), Expression.TRUE, List.of());
            } else if (tokens.atAny("JOIN", "INNER", "LEFT", "RIGHT", "FULL")) {
                left = join(left);
            } else {
                return left;
            }
        }
    }

    Source source() {
        return aliased(bareSource());
    }

    Source values() {
        tokens.expect("VALUES");
        return new Source.Values(tokens.list(() -> tokens.listInParentheses(this::expression)));
    }

    @Nullable
    String alias() {
        return tokens.accept("AS") || tokens.atAlias() ? tokens.identifier() : null;
    }

    List<String> columnList() {
        return tokens.at("(") && !atSubquery() ? tokens.listInParentheses(tokens::identifier) : List.of();
    }

    private Query with() {
        String name = tokens.identifier();
        List<String> columns = columnList();
        tokens.expect("AS");
        Query definition = tokens.inParentheses(this::query);
        return new Query.With(name, columns, definition, tokens.accept(",") ? with() : query());
    }

    private Query union() {
        Query left = intersection();
        while (tokens.atAny("UNION", "EXCEPT", "MINUS")) {
            String operator = tokens.next().is("UNION") ? "UNION" : "EXCEPT";
            left = new Query.SetOperation(tokens.accept("ALL") ? operator + " ALL" : operator, left, intersection());
        }
        return left;
    }

    private Query intersection() {
        Query left = term();
        while (tokens.accept("INTERSECT")) {
            left = new Query.SetOperation("INTERSECT", left, term());
        }
        return left;
    }

    private Query term() {
        if (tokens.at("(")) {
            return everythingIn(new Source.Derived(tokens.inParentheses(this::query), false));
        }
        tokens.expect("SELECT");
        boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
        boolean top = tokens.peek(1).form() == Token.Form.NUMBER && tokens.accept("TOP");
        Expression limit = top ? new Literal(BigDecimal.valueOf(tokens.integer())) : Expression.NULL;
        Query select = new Query.Select(
                distinct,
                tokens.list(this::item),
                tokens.accept("FROM") ? from() : null,
                clause("WHERE"),
                tokens.accept("GROUP", "BY") ? grouping() : UNGROUPED,
                clause("HAVING"),
                clause("QUALIFY"));
        return top ? new Query.Ordered(select, List.of(), limit, Expression.NULL) : select;
    }

    private @Nullable Expression clause(String keyword) {
        return tokens.accept(keyword) ? expression() : null;
    }

    private Item item() {
        Token first = tokens.peek();
        Expression value = expression();
        String name = value instanceof Expression.Column column
                ? column.name().last()
                : tokens.textFrom(first).toUpperCase(Locale.ROOT);
        String alias = alias();
        return new Item(value, alias == null ? name : alias);
    }

    private Grouping grouping() {
        if (tokens.accept("ALL")) {
            return new Grouping("ALL", List.of());
        }
        return tokens.at("ROLLUP", "(") || tokens.at("CUBE", "(")
                ? new Grouping(tokens.next().value(), tokens.listInParentheses(this::expression))
                : new Grouping("", tokens.list(this::expression));
    }

    private Query.Order order() {
        Expression value = expression();
        boolean descending = !tokens.accept("ASC") && tokens.accept("DESC");
        boolean nullsFirst = tokens.accept("NULLS", "FIRST") || (!tokens.accept("NULLS", "LAST") && descending);
        return new Query.Order(value, descending, nullsFirst);
    }

    private Source join(Source left) {
        String kind = tokens.at("JOIN") ? "INNER" : tokens.next().value();
        tokens.accept("OUTER");
        tokens.expect("JOIN");
        Source right = source();
        if (tokens.accept("USING")) {
            return new Source.Join(kind, left, right, Expression.TRUE, tokens.listInParentheses(tokens::identifier));
        }
        return new Source.Join(kind, left, right, tokens.accept("ON") ? expression() : Expression.TRUE, List.of());
    }

    private Source aliased(Source source) {
        String alias = alias();
        return alias == null ? source : new Source.Aliased(source, alias, columnList());
    }

    private Source bareSource() {
        boolean lateral = tokens.accept("LATERAL");
        if (tokens.at("VALUES")) {
            return values();
        }
        if (tokens.at("(", "VALUES")) {
            return tokens.inParentheses(this::source);
        }
        if (tokens.at("(")) {
            return new Source.Derived(tokens.inParentheses(this::query), lateral);
        }
        if (tokens.accept("TABLE")) {
            return tokens.inParentheses(this::function);
        }
        return lateral ? function() : table();
    }

    private Source function() {
        Name name = tokens.name();
        Map<String, Expression> arguments = new LinkedHashMap<>();
        tokens.expect("(");
        if (tokens.accept(")")) {
            return new Source.Function(name, arguments);
        }
        do {
            String key = tokens.peek(1).is("=>") ? tokens.next().value() : Integer.toString(arguments.size());
            tokens.accept("=>");
            arguments.put(key, expression());
        } while (tokens.accept(","));
        tokens.expect(")");
        return new Source.Function(name, arguments);
    }

    private Source table() {
        Name name = tokens.name();
        if (!tokens.accept("CHANGES", "(")) {
            return new Source.Table(name, tokens.at("AT", "(") ? moment("AT") : null);
        }
        if (!tokens.accept("INFORMATION", "=>", "DEFAULT", ")")) {
            throw SnowflakeException.unsupported("CHANGES other than INFORMATION => DEFAULT");
        }
        return new Source.Changes(name, moment("AT"), tokens.at("END", "(") ? moment("END") : null);
    }

    private Moment moment(String keyword) {
        tokens.expect(keyword, "(");
        boolean offset = tokens.accept("OFFSET", "=>");
        if (!offset) {
            tokens.expect("TIMESTAMP", "=>");
        }
        Expression value = expression();
        tokens.expect(")");
        return new Moment(value, offset);
    }
}
