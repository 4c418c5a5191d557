package dev.thaw.queries.compare;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.JsonText;
import dev.thaw.queries.sql.Answer.Kind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives each value one spelling, so that two values are the same exactly when their texts are. */
final class Cells {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,3})?");
    private static final Pattern TIMESTAMP =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:[\\d:.]++) ?(Z|UTC|[+-]\\d[\\d:]++)?)?");

    private Cells() {}

    /** Null if the text is not a value of this kind. */
    static @Nullable String spell(Kind kind, String text) {
        try {
            return switch (kind) {
                case TEXT -> text;
                case NUMBER, FLOAT, BOOLEAN -> number(text.strip(), kind == Kind.FLOAT);
                case TIMESTAMP -> timestamp(text.strip());
                case TIME -> LocalTime.parse(text.strip()).toString();
                case JSON -> JsonText.canonical(text);
                case BINARY -> text.toLowerCase(Locale.ROOT);
            };
        } catch (DateTimeException | UnfitException e) {
            return null;
        }
    }

    static @Nullable BigDecimal decimal(@Nullable String text) {
        return text != null && NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
    }

    /** A truth value is 1 or 0, as ClickHouse gives it for a comparison. */
    private static @Nullable String number(String text, boolean isDouble) {
        BigDecimal number = decimal(text);
        if (number == null) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "true" -> "1";
                case "false" -> "0";
                case "nan", "-nan" -> "NaN";
                case "inf", "infinity" -> "Infinity";
                case "-inf", "-infinity" -> "-Infinity";
                default -> null;
            };
        }
        // Up to 15 digits come back from a double as they were.
        if (isDouble && number.precision() > 15 && Double.isFinite(number.doubleValue())) {
            number = new BigDecimal(NumberOutput.toString(number.doubleValue(), true));
        }
        return number.stripTrailingZeros().toPlainString();
    }

    /** In UTC, and at midnight the date alone: the warehouses differ on which of the two a truncation gives. */
    private static @Nullable String timestamp(String text) {
        Matcher parts = TIMESTAMP.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        LocalDateTime time = LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)));
        if (parts.group(3) != null && !parts.group(3).equals("UTC")) {
            time = time.minusSeconds(ZoneOffset.of(parts.group(3)).getTotalSeconds());
        }
        return time.toLocalDate() + (time.toLocalTime().equals(LocalTime.MIDNIGHT) ? "" : " " + time.toLocalTime());
    }
}
