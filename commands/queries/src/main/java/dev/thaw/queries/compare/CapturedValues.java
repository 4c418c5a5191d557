package dev.thaw.queries.compare;

import dev.thaw.model.Formats;
import dev.thaw.queries.csv.DateOrder;
import dev.thaw.queries.csv.DecimalMark;
import dev.thaw.queries.csv.WrittenDate;
import dev.thaw.queries.sql.Answer.Kind;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a file's values as a person or spreadsheet wrote them. These forms are kept out of {@link Cells}, where they
 * would make a warehouse's text equal to a date that it does not spell.
 */
final class CapturedValues {
    private static final Pattern BEFORE_CLOCK = Pattern.compile("^,?\\h++");
    private static final Pattern CLOCK =
            Pattern.compile("(?i)(^|^[\\d-]{10}[T ])\\h*+(\\d\\d?)(:\\d\\d[\\d:.]*+)(?:\\h?([AP])M)?");

    private final DecimalMark decimalMark;
    private final Supplier<DateOrder> dateOrder;

    CapturedValues(DecimalMark decimalMark, Supplier<DateOrder> dateOrder) {
        this.decimalMark = decimalMark;
        this.dateOrder = dateOrder;
    }

    /**
     * Gives the value in a form that {@link Cells} reads.
     *
     * @throws IllegalArgumentException saying what the cell holds, and what it should
     */
    String read(Kind kind, String cell) {
        String value;
        try {
            value = switch (kind) {
                case TIMESTAMP -> isoTime(isoDate(cell.strip()));
                case TIME -> isoTime(cell.strip());
                case NUMBER, FLOAT -> decimalMark.plain(cell.strip());
                default -> cell;
            };
        } catch (DecimalMark.AmbiguousException e) {
            throw refusal(kind, cell, ", which is ambiguous: " + e.getMessage());
        }
        if (Cells.spell(kind, value) == null) {
            throw refusal(kind, cell, "");
        }
        return value;
    }

    private static IllegalArgumentException refusal(Kind kind, String cell, String remark) {
        String form = switch (kind) {
            case TIMESTAMP -> "a date or time such as 2024-01-31 13:45:00";
            case TIME -> "a time such as 13:45:00";
            case BOOLEAN -> "true or false";
            case JSON -> "JSON";
            default -> "a plain number such as 1234.5";
        };
        return new IllegalArgumentException(
                "holds '" + Formats.excerpt(cell, 40) + "'" + remark + ". It needs " + form + ".");
    }

    private String isoDate(String text) {
        return WrittenDate.atStartOf(text)
                .map(date -> date.resolve(dateOrder)
                        + BEFORE_CLOCK.matcher(date.rest()).replaceFirst(" "))
                .orElse(text);
    }

    private static String isoTime(String text) {
        Matcher clock = CLOCK.matcher(text);
        if (!clock.lookingAt()) {
            return text;
        }
        int hour = Integer.parseInt(clock.group(2));
        if (clock.group(4) != null) {
            if (hour > 12) {
                return text;
            }
            hour = hour % 12 + (clock.group(4).equalsIgnoreCase("P") ? 12 : 0);
        }
        return clock.group(1) + twoDigits(Integer.toString(hour)) + clock.group(3) + text.substring(clock.end());
    }

    private static String twoDigits(String digits) {
        return digits.length() == 1 ? "0" + digits : digits;
    }
}
