package dev.thaw.warehouse;

import dev.thaw.core.table.Column;
import dev.thaw.core.table.SourceType;
import java.util.List;

/**
 * A comparison of a column with constants, of the kind that a sorting key can serve.
 *
 * @param <T> a constant: Snowflake's SQL as a query has it, or its value
 */
public record Condition<T>(Column column, Part part, Operator operator, List<T> constants) {
    /** What of the column is compared. */
    public enum Part {
        VALUE,
        DAY,
        MONTH,
        QUARTER,
        YEAR,
        YEAR_NUMBER
    }

    public enum Operator {
        IN,
        BETWEEN,
        LESS,
        AT_MOST,
        GREATER,
        AT_LEAST,
        LIKE
    }

    /** The type of what is compared. */
    public SourceType type() {
        SourceType own = column.sourceType();
        return switch (part) {
            case YEAR_NUMBER -> new SourceType(SourceType.Kind.NUMBER, 38, 0);
            case DAY, MONTH, QUARTER, YEAR -> new SourceType(SourceType.Kind.DATE, 0, 0);
            // A constant may be longer than any value in the column.
            case VALUE ->
                SourceType.parse(
                                own.kind() == SourceType.Kind.NUMBER
                                        ? "NUMBER(38," + own.scale() + ")"
                                        : own.kind().name())
                        .orElseThrow();
        };
    }
}
