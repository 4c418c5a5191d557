package dev.thaw.sandbox.snowflake.syntax;

import static dev.thaw.sandbox.snowflake.syntax.Expression.call;

import dev.thaw.sandbox.snowflake.syntax.Expression.Literal;
import dev.thaw.sandbox.snowflake.syntax.Token.Form;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads operators, with one method for each level of precedence, loosest first. */
final class ExpressionParser {
    private final Tokens tokens;
    private final QueryParser queries;
    private final OperandParser operands;

    ExpressionParser(Tokens tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
        this.operands = new OperandParser(tokens, this, queries);
    }

    Expression expression() {
        return chain("OR", () -> chain("AND", this::negation));
    }

    /** One call for the whole chain, so that hundreds of alternatives do not nest hundreds deep. */
    private Expression chain(String operator, Supplier<Expression> operand) {
        List<Expression> all = new ArrayList<>();
        do {
            all.add(operand.get());
        } while (tokens.accept(operator));
        return all.size() == 1 ? all.get(0) : call(operator, all);
    }

    private Expression negation() {
        return tokens.accept("NOT") ? call("NOT", negation()) : predicate();
    }

    private Expression predicate() {
        Expression left = concatenation();
        while (true) {
            if (tokens.atAny("=", "<>", "!=", "<", "<=", ">", ">=")) {
                left = call(tokens.next().value(), left, concatenation());
            } else if (tokens.accept("IS")) {
                left = tokens.accept("NOT") ? call("NOT", isTest(left)) : isTest(left);
            } else if (startsMembership(0)) {
                left = membership(left);
            } else if (tokens.at("NOT") && startsMembership(1)) {
                tokens.next();
                left = call("NOT", membership(left));
            } else {
                return left;
            }
        }
    }

    private Expression isTest(Expression value) {
        if (tokens.accept("DISTINCT", "FROM")) {
            return call("IS DISTINCT FROM", value, concatenation());
        }
        tokens.expect("NULL");
        return call("IS NULL", value);
    }

    private boolean startsMembership(int ahead) {
        return List.of("IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP").stream()
                .anyMatch(tokens.peek(ahead)::is);
    }

    private Expression membership(Expression value) {
        String operator = tokens.next().value();
        if (operator.equals("IN")) {
            return in(value);
        }
        Expression operand = concatenation();
        if (operator.equals("BETWEEN")) {
            tokens.expect("AND");
            return call("AND", call(">=", value, operand), call("<=", value, concatenation()));
        }
        return tokens.accept("ESCAPE")
                ? call(operator, value, operand, concatenation())
                : call(operator, value, operand);
    }

    private Expression in(Expression value) {
        if (queries.atSubquery()) {
            return new Expression.InQuery(valuesOf(value), tokens.inParentheses(queries::query));
        }
        List<Expression> candidates = tokens.listInParentheses(this::expression);
        if (value instanceof Expression.Tuple tuple) {
            Source rows = new Source.Values(
                    candidates.stream().map(ExpressionParser::valuesOf).toList());
            return new Expression.InQuery(tuple.values(), QueryParser.everythingIn(rows));
        }
        candidates.add(0, value);
        return call("IN", candidates);
    }

    private static List<Expression> valuesOf(Expression value) {
        return value instanceof Expression.Tuple tuple ? tuple.values() : List.of(value);
    }

    private Expression concatenation() {
        return chain("||", this::sum);
    }

    private Expression sum() {
        Expression left = product();
        while (tokens.atAny("+", "-")) {
            String operator = tokens.next().value();
            left = tokens.accept("INTERVAL") ? shifted(left, operator) : call(operator, left, product());
        }
        return left;
    }

    /** Snowflake's interval, such as {@code '1 day, 2 hours'}, is not a value but a way to write {@code DATEADD}. */
    private Expression shifted(Expression time, String sign) {
        Tokens interval = new Tokens(tokens.take(Form.STRING));
        Expression result = time;
        do {
            boolean backwards = interval.accept("-") ^ sign.equals("-");
            BigDecimal amount = new BigDecimal(interval.take(Form.NUMBER));
            String unit = interval.at(Form.WORD) ? interval.next().value() : unitAfterInterval();
            result = call("DATEADD", new Literal(unit), new Literal(backwards ? amount.negate() : amount), result);
        } while (interval.accept(","));
        return result;
    }

    private String unitAfterInterval() {
        return tokens.atAny("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
                ? tokens.next().value()
                : "SECOND";
    }

    private Expression product() {
        Expression left = signed();
        while (tokens.atAny("*", "/", "%")) {
            left = call(tokens.next().value(), left, signed());
        }
        return left;
    }

    private Expression signed() {
        if (!tokens.accept("-")) {
            return tokens.accept("+") ? signed() : suffixed();
        }
        Expression value = signed();
        return value instanceof Literal literal && literal.value() instanceof BigDecimal number
                ? new Literal(number.negate())
                : call("NEGATE", value);
    }

    private Expression suffixed() {
        Expression value = operands.operand();
        while (tokens.atAny("::", ":", "[")) {
            value = tokens.accept("::") ? new Expression.Cast(value, TypeParser.parse(tokens), false) : path(value);
        }
        return value;
    }

    /** The steps of {@code v:a.b[0]}, whose keys keep their case even without quotes. */
    Expression path(Expression root) {
        List<Expression> steps = new ArrayList<>(List.of(root));
        while (tokens.atAny(":", ".", "[")) {
            if (tokens.next().is("[")) {
                steps.add(expression());
                tokens.expect("]");
            } else {
                Token key = tokens.next();
                steps.add(new Literal(key.form() == Form.WORD ? tokens.textFrom(key) : key.value()));
            }
        }
        return call("GET", steps);
    }
}
