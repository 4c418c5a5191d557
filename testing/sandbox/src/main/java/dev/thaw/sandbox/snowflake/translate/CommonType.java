package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;

/** The type to which Snowflake brings values that are compared, or that are alternatives for one result. */
final class CommonType {
    /** The type of text that is used as a number. */
    static final DataType TEXT_AS_NUMBER = DataType.number(DataType.MAX_DIGITS, 5);

    private CommonType() {}

    static DataType of(List<DataType> types) {
        return types.stream().reduce(DataType.NULL, CommonType::of);
    }

    static DataType of(DataType one, DataType other) {
        // Sorting the pair halves the cases.
        DataType first = one.kind().compareTo(other.kind()) <= 0 ? one : other;
        DataType second = first.equals(one) ? other : one;
        if (first.kind() == Kind.NULL || first.equals(second)) {
            return second;
        }
        if (first.kind() == second.kind()
                || (first.kind().hasDate() && second.kind().isTimestamp())) {
            int scale = Math.max(first.scale(), second.scale());
            int whole = Math.max(first.wholeDigits(), second.wholeDigits());
            return first.kind() == Kind.NUMBER
                    ? DataType.number(whole + scale, scale)
                    : new DataType(second.kind(), Math.max(first.size(), second.size()), scale);
        }
        if (second.kind().isJson() && (first.kind() == Kind.VARIANT || second.kind() == Kind.VARIANT)) {
            return switch (first.kind()) {
                case NUMBER -> DataType.FLOAT;
                case TEXT -> DataType.TEXT;
                default -> first;
            };
        }
        if (first.kind() == Kind.TEXT && !second.kind().isJson()) {
            return second;
        }
        if (first.kind() == Kind.NUMBER || first.kind() == Kind.FLOAT) {
            return withNumber(first, second);
        }
        throw mismatch(first, second);
    }

    static SnowflakeException mismatch(DataType from, DataType to) {
        return SnowflakeException.compilation(
                "001038", "22023", "Can not convert parameter of type [" + from + "] into expected type [" + to + "]");
    }

    private static DataType withNumber(DataType number, DataType other) {
        return switch (other.kind()) {
            case FLOAT, BOOLEAN -> other;
            case TEXT -> of(number, TEXT_AS_NUMBER);
            default -> throw mismatch(number, other);
        };
    }
}
