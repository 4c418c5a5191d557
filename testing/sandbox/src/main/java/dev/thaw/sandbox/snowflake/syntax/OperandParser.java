package dev.thaw.sandbox.snowflake.syntax;

import static dev.thaw.sandbox.snowflake.syntax.Expression.call;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.syntax.Expression.Literal;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import dev.thaw.sandbox.snowflake.types.DataType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Reads what stands between operators: literals, names, calls, {@code CASE} and subqueries. */
final class OperandParser {
    private static final Set<String> CALLS_WITHOUT_PARENTHESES =
            Set.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIMESTAMP");

    /** Their first argument is a unit of time, which may be written as a bare word. */
    private static final Set<String> CALLS_WITH_UNIT = Set.of(
            "DATE_PART",
            "DATE_TRUNC",
            "DATEADD",
            "DATEDIFF",
            "EXTRACT",
            "TIMEADD",
            "TIMEDIFF",
            "TIMESTAMPADD",
            "TIMESTAMPDIFF");

    private static final String[] FRAME_WORDS = {
        "ROWS", "RANGE", "BETWEEN", "AND", "UNBOUNDED", "PRECEDING", "FOLLOWING", "CURRENT", "ROW"
    };

    private final Tokens tokens;
    private final ExpressionParser expressions;
    private final QueryParser queries;

    OperandParser(Tokens tokens, ExpressionParser expressions, QueryParser queries) {
        this.tokens = tokens;
        this.expressions = expressions;
        this.queries = queries;
    }

    Expression operand() {
        return switch (tokens.peek().form()) {
            case STRING -> new Literal(tokens.next().value());
            case NUMBER -> new Literal(new BigDecimal(tokens.next().value()));
            case WORD -> word();
            case QUOTED_NAME -> column();
            case SYMBOL, END -> symbol();
        };
    }

    private Expression symbol() {
        if (queries.atSubquery()) {
            return new Expression.Subquery(tokens.inParentheses(queries::query));
        }
        if (tokens.at("(")) {
            List<Expression> values = tokens.listInParentheses(expressions::expression);
            return values.size() == 1 ? values.get(0) : new Expression.Tuple(values);
        }
        if (tokens.accept("[")) {
            List<Expression> elements = tokens.at("]") ? List.of() : tokens.list(expressions::expression);
            tokens.expect("]");
            return call("ARRAY_CONSTRUCT", elements);
        }
        if (tokens.accept("{")) {
            return objectLiteral();
        }
        if (tokens.accept("*")) {
            return star(Name.of());
        }
        if (tokens.accept("?")) {
            return new Expression.Bind(tokens.nextBind());
        }
        throw tokens.unexpected();
    }

    private Expression word() {
        String word = tokens.peek().value();
        if (tokens.acceptAny("NULL", "TRUE", "FALSE")) {
            return word.equals("NULL") ? Expression.NULL : new Literal(word.equals("TRUE"));
        }
        if (tokens.accept("DEFAULT")) {
            return new Expression.Default();
        }
        if (tokens.accept("CASE")) {
            return caseExpression();
        }
        if (tokens.accept("EXISTS")) {
            return new Expression.Exists(tokens.inParentheses(queries::query));
        }
        if (tokens.peek(1).form() == Form.STRING) {
            return typedLiteral();
        }
        if (tokens.peek(1).is("(")) {
            tokens.expect(word, "(");
            return word.equals("CAST") || word.equals("TRY_CAST") ? cast(word) : functionCall(word);
        }
        return CALLS_WITHOUT_PARENTHESES.contains(word) ? call(tokens.next().value()) : column();
    }

    private Expression column() {
        Name name = tokens.name();
        return tokens.accept(".", "*") ? star(name) : new Expression.Column(name);
    }

    private Expression star(Name qualifier) {
        if (!tokens.accept("EXCLUDE")) {
            return new Expression.Star(qualifier, List.of());
        }
        return new Expression.Star(
                qualifier,
                tokens.at("(") ? tokens.listInParentheses(tokens::identifier) : List.of(tokens.identifier()));
    }

    private Expression typedLiteral() {
        if (tokens.at("INTERVAL")) {
            throw SnowflakeException.unsupported("INTERVAL other than after + or -");
        }
        DataType type = tokens.accept("X") ? DataType.BINARY : TypeParser.parse(tokens);
        return new Expression.Cast(new Literal(tokens.take(Form.STRING)), type, false);
    }

    private Expression objectLiteral() {
        List<Expression> members = new ArrayList<>();
        while (!tokens.accept("}")) {
            if (!members.isEmpty()) {
                tokens.expect(",");
            }
            members.add(new Literal(tokens.take(Form.STRING)));
            tokens.expect(":");
            members.add(expressions.expression());
        }
        return call("OBJECT_CONSTRUCT", members);
    }

    private Expression cast(String function) {
        Expression value = expressions.expression();
        tokens.expect("AS");
        DataType type = TypeParser.parse(tokens);
        tokens.expect(")");
        return new Expression.Cast(value, type, function.equals("TRY_CAST"));
    }

    /** The arguments are pairs of condition and result, followed by the result when none holds. */
    private Expression caseExpression() {
        Expression subject = tokens.at("WHEN") ? null : expressions.expression();
        List<Expression> arguments = new ArrayList<>();
        do {
            tokens.expect("WHEN");
            arguments.add(subject == null ? expressions.expression() : call("=", subject, expressions.expression()));
            tokens.expect("THEN");
            arguments.add(expressions.expression());
        } while (tokens.at("WHEN"));
        arguments.add(tokens.accept("ELSE") ? expressions.expression() : Expression.NULL);
        tokens.expect("END");
        return call("CASE", arguments);
    }

    private Expression functionCall(String function) {
        boolean distinct = tokens.accept("DISTINCT");
        List<Expression> arguments = new ArrayList<>();
        if (CALLS_WITH_UNIT.contains(function)) {
            arguments.add(new Literal(tokens.next().value()));
            tokens.expect(function.equals("EXTRACT") && tokens.at("FROM") ? "FROM" : ",");
        }
        if (!tokens.at(")")) {
            arguments.addAll(tokens.list(this::argument));
        }
        tokens.expect(")");
        List<Query.Order> withinGroup =
                tokens.accept("WITHIN", "GROUP") ? tokens.inParentheses(queries::orderBy) : List.of();
        boolean ignoreNulls = !tokens.accept("RESPECT", "NULLS") && tokens.accept("IGNORE", "NULLS");
        Expression.Window window = tokens.accept("OVER") ? tokens.inParentheses(this::window) : null;
        return new Expression.Call(function, arguments, distinct, withinGroup, ignoreNulls, window);
    }

    private Expression argument() {
        if (!tokens.peek(1).is("->")) {
            return expressions.expression();
        }
        String parameter = tokens.identifier();
        tokens.expect("->");
        return new Expression.Lambda(parameter, expressions.expression());
    }

    private Expression.Window window() {
        List<Expression> partitionBy =
                tokens.accept("PARTITION", "BY") ? tokens.list(expressions::expression) : List.of();
        List<Query.Order> orderBy = queries.orderBy();
        StringJoiner frame = new StringJoiner(" ");
        while (tokens.at(Form.NUMBER) || tokens.atAny(FRAME_WORDS)) {
            frame.add(tokens.next().value());
        }
        return new Expression.Window(partitionBy, orderBy, frame.toString());
    }
}
