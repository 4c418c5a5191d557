package dev.thaw.queries.advise;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.NumberType;
import java.util.List;

/**
 * A comparison of a column with constants, of the kind that a sorting key can serve.
 *
 * @param <T> a constant: Snowflake's SQL as a query has it, or its value
 */
record Condition<T>(Column column, Part part, Operator operator, List<T> constants) {
    /** What of the column is compared. */
    enum Part {
        VALUE,
        DAY,
        MONTH,
        QUARTER,
        YEAR,
        YEAR_NUMBER
    }

    enum Operator {
        IN,
        BETWEEN,
        LESS,
        AT_MOST,
        GREATER,
        AT_LEAST,
        LIKE
    }

    /** The type of what is compared. */
    ColumnType type() {
        ColumnType own = column.sourceType();
        return switch (part) {
            case YEAR_NUMBER -> new NumberType(38, 0);
            case DAY, MONTH, QUARTER, YEAR -> new DateType();
            // A constant may be longer than any value in the column.
            case VALUE ->
                own instanceof NumberType
                        ? new NumberType(38, own.scale())
                        : ColumnType.parse(own.kind()).orElseThrow();
        };
    }
}
