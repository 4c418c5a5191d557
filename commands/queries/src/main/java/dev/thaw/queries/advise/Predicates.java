package dev.thaw.queries.advise;

import static dev.thaw.model.table.Identifiers.resolve;
import static java.util.Map.entry;

import dev.thaw.model.table.Column;
import dev.thaw.queries.advise.Condition.Operator;
import dev.thaw.queries.advise.Condition.Part;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import org.jspecify.annotations.Nullable;

/** Collects what the conditions of one SELECT ask of one table's columns. */
final class Predicates {
    private static final Map<String, Operator> OPERATORS = Map.ofEntries(
            entry("=", Operator.IN),
            entry("<", Operator.LESS),
            entry("<=", Operator.AT_MOST),
            entry(">", Operator.GREATER),
            entry(">=", Operator.AT_LEAST));
    private static final Map<String, String> MIRRORED = Map.of("<", ">", "<=", ">=", ">", "<", ">=", "<=");
    private static final Map<String, Part> TRUNCATIONS =
            Map.of("DAY", Part.DAY, "MONTH", Part.MONTH, "QUARTER", Part.QUARTER, "YEAR", Part.YEAR);

    /** Constants are worked out in Snowflake under Thaw's role, and anyone may have written them. These do no harm. */
    private static final String HARMLESS =
            "DATEADD|TIMESTAMPADD|ADD_MONTHS|DATE_TRUNC|DATE_FROM_PARTS|LAST_DAY|YEAR|DATE|TO_DATE"
                    + "|TO_TIMESTAMP(_NTZ|_LTZ|_TZ)?|CURRENT_DATE|CURRENT_TIMESTAMP|SYSDATE|UPPER|LOWER";

    private static final String DATE_PARTS = "(SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)S?";

    private final String alias;
    private final List<Column> columns;
    private final Set<Column> filtered = new HashSet<>();
    private final Set<Column> joined = new HashSet<>();
    private final List<Condition<String>> conditions = new ArrayList<>();

    private record Subject(Column column, Part part) {}

    Predicates(String alias, List<Column> columns) {
        this.alias = alias;
        this.columns = columns;
    }

    Read read() {
        return new Read(filtered, joined, conditions);
    }

    void joinOn(Expression column) {
        column(column).ifPresent(joined::add);
    }

    void add(Expression predicate) {
        add(predicate, true);
    }

    /** @param required whether every row has to meet it, which is not so under an OR */
    private void add(Expression predicate, boolean required) {
        if (predicate instanceof AndExpression || predicate instanceof OrExpression) {
            BinaryExpression both = (BinaryExpression) predicate;
            add(both.getLeftExpression(), required && both instanceof AndExpression);
            add(both.getRightExpression(), required && both instanceof AndExpression);
        } else if (predicate instanceof ExpressionList<?> bracketed && bracketed.size() == 1) {
            add(bracketed.get(0), required);
        } else if (predicate instanceof ComparisonOperator comparison) {
            String sign = comparison.getStringExpression();
            compare(comparison.getLeftExpression(), sign, comparison.getRightExpression(), required);
            compare(
                    comparison.getRightExpression(),
                    MIRRORED.getOrDefault(sign, sign),
                    comparison.getLeftExpression(),
                    required);
        } else if (predicate instanceof Between between && !between.isNot()) {
            filter(
                    between.getLeftExpression(),
                    Operator.BETWEEN,
                    List.of(between.getBetweenExpressionStart(), between.getBetweenExpressionEnd()),
                    required);
        } else if (predicate instanceof InExpression in && !in.isNot()) {
            Expression right = in.getRightExpression();
            filter(
                    in.getLeftExpression(),
                    Operator.IN,
                    right instanceof ExpressionList<?> list ? list : List.of(right),
                    required);
        } else if (predicate instanceof LikeExpression like && isPrefixSearch(like)) {
            filter(like.getLeftExpression(), Operator.LIKE, List.of(like.getRightExpression()), required);
        }
    }

    private static boolean isPrefixSearch(LikeExpression like) {
        return !like.isNot()
                && like.getLikeKeyWord() == LikeExpression.KeyWord.LIKE
                && like.getRightExpression() instanceof StringValue pattern
                && pattern.getValue().matches("[^%_].*");
    }

    private void compare(Expression left, String sign, Expression right, boolean required) {
        Operator operator = OPERATORS.get(sign);
        if (right instanceof net.sf.jsqlparser.schema.Column) {
            if (operator == Operator.IN) {
                joinOn(left);
            }
        } else if (operator != null) {
            filter(left, operator, List.of(right), required);
        }
    }

    private void filter(Expression left, Operator operator, List<? extends Expression> operands, boolean required) {
        subject(left).ifPresent(subject -> {
            filtered.add(subject.column);
            if (required && !operands.isEmpty() && operands.stream().allMatch(Predicates::isConstant)) {
                conditions.add(new Condition<>(
                        subject.column,
                        subject.part,
                        operator,
                        operands.stream().map(Object::toString).toList()));
            }
        });
    }

    private Optional<Subject> subject(Expression expression) {
        if (expression instanceof CastExpression cast
                && word(cast.getColDataType()).equals("DATE")) {
            return calendar(cast.getLeftExpression(), Part.DAY);
        }
        if (expression instanceof ExtractExpression extract
                && word(extract.getName()).equals("YEAR")) {
            return calendar(extract.getExpression(), Part.YEAR_NUMBER);
        }
        if (expression instanceof Function call && !arguments(call).isEmpty()) {
            List<? extends Expression> arguments = arguments(call);
            return calendar(
                    arguments.get(arguments.size() - 1),
                    switch (word(call.getName())) {
                        case "DATE", "TO_DATE" -> Part.DAY;
                        case "YEAR" -> Part.YEAR_NUMBER;
                        case "DATE_TRUNC" -> TRUNCATIONS.get(word(arguments.get(0)));
                        default -> null;
                    });
        }
        return column(expression).map(column -> new Subject(column, Part.VALUE));
    }

    private Optional<Subject> calendar(Expression expression, @Nullable Part part) {
        return part == null
                ? Optional.empty()
                : column(expression)
                        .filter(column -> column.sourceType().isCalendar())
                        .map(column -> new Subject(column, part));
    }

    private Optional<Column> column(Expression expression) {
        if (!(expression instanceof net.sf.jsqlparser.schema.Column named)) {
            return Optional.empty();
        }
        String qualifier = named.getTable() == null ? null : named.getTable().getName();
        return columns.stream()
                .filter(column -> column.sourceName().equals(resolve(named.getColumnName())))
                .filter(column -> qualifier == null || resolve(qualifier).equals(alias))
                .findAny();
    }

    private static boolean isConstant(Expression expression) {
        if (expression instanceof Function call) {
            return word(call.getName()).matches(HARMLESS)
                    && arguments(call).stream()
                            .allMatch(argument ->
                                    isConstant(argument) || word(argument).matches(DATE_PARTS))
                    && call.toString().equals(call.getName() + "(" + new ExpressionList<>(arguments(call)) + ")");
        }
        if (expression instanceof CastExpression cast) {
            return isConstant(cast.getLeftExpression());
        }
        if (expression instanceof SignedExpression signed) {
            return isConstant(signed.getExpression());
        }
        if (expression instanceof BinaryExpression both) {
            return both.getStringExpression().matches("[-+*/]")
                    && isConstant(both.getLeftExpression())
                    && isConstant(both.getRightExpression());
        }
        if (expression instanceof ExpressionList<?> bracketed) {
            return bracketed.size() == 1 && isConstant(bracketed.get(0));
        }
        return expression instanceof StringValue
                || expression instanceof LongValue
                || expression instanceof DoubleValue
                || expression instanceof BooleanValue
                || expression instanceof DateTimeLiteralExpression
                || expression instanceof TimeKeyExpression
                || (expression instanceof IntervalExpression interval && interval.getExpression() == null);
    }

    private static List<? extends Expression> arguments(Function call) {
        return call.getParameters() == null ? List.of() : call.getParameters();
    }

    private static String word(Object written) {
        return written.toString().replace("'", "").toUpperCase(Locale.ROOT);
    }
}
