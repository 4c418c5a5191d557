package dev.thaw.sandbox.snowflake.types;

import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Snowflake's date and time formats, such as {@code YYYY-MM-DD HH24:MI}, as Java formatters. */
final class TimeFormats {
    private static final Pattern ELEMENT = Pattern.compile(
            "\"[^\"]*\"|YYYY|YY|MMMM|MON|MM|DD|DY|HH24|HH12|HH|AM|PM|MI|SS|\\.?FF\\d?|TZH:TZM|TZHTZM|TZH|.",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private static final DateTimeFormatter AUTO = finish(new DateTimeFormatterBuilder()
            .appendPattern("[uuuu-M-d][M/d/uuuu]['T'][ ][H:mm[:ss")
            .optionalStart()
            .appendFraction(NANO_OF_SECOND, 0, 9, true)
            .appendPattern("]]][ ][XXX][X]"));

    private static final Map<String, DateTimeFormatter> PARSERS = new ConcurrentHashMap<>();
    private static final Map<String, DateTimeFormatter> PRINTERS = new ConcurrentHashMap<>();

    private TimeFormats() {}

    static DateTimeFormatter parser(String format) {
        return format.equalsIgnoreCase(TimeValues.AUTO)
                ? AUTO
                : PARSERS.computeIfAbsent(format, it -> compile(it, true));
    }

    static DateTimeFormatter printer(String format) {
        return PRINTERS.computeIfAbsent(format, it -> compile(it, false));
    }

    private static DateTimeFormatter compile(String format, boolean parsing) {
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        for (Matcher element = ELEMENT.matcher(format); element.find(); ) {
            append(builder, element.group(), parsing);
        }
        return finish(builder);
    }

    private static DateTimeFormatterBuilder append(DateTimeFormatterBuilder to, String element, boolean parsing) {
        String name = element.toUpperCase(Locale.ROOT);
        return switch (name) {
            case "YYYY" -> to.appendValue(YEAR, 4, 5, SignStyle.NORMAL);
            case "YY" -> to.appendValueReduced(YEAR, 2, 2, 1970);
            case "MMMM" -> to.appendText(MONTH_OF_YEAR, TextStyle.FULL);
            case "MON" -> to.appendText(MONTH_OF_YEAR, TextStyle.SHORT);
            case "MM" -> to.appendValue(MONTH_OF_YEAR, 2);
            case "DD" -> to.appendValue(DAY_OF_MONTH, 2);
            case "DY" -> to.appendText(DAY_OF_WEEK, TextStyle.SHORT);
            case "HH24", "HH" -> to.appendValue(HOUR_OF_DAY, 2);
            case "HH12" -> to.appendValue(CLOCK_HOUR_OF_AMPM, 2);
            case "AM", "PM" -> to.appendText(AMPM_OF_DAY, TextStyle.SHORT);
            case "MI" -> to.appendValue(MINUTE_OF_HOUR, 2);
            case "SS" -> to.appendValue(SECOND_OF_MINUTE, 2);
            case "TZH:TZM" -> to.appendOffset("+HH:MM", parsing ? "Z" : "+00:00");
            case "TZHTZM" -> to.appendOffset("+HHMM", "Z");
            case "TZH" -> to.appendOffset("+HH", "Z");
            default ->
                name.matches("\\.?FF\\d?")
                        ? appendFraction(to, name, parsing)
                        : to.appendLiteral(element.replace("\"", ""));
        };
    }

    private static DateTimeFormatterBuilder appendFraction(DateTimeFormatterBuilder to, String name, boolean parsing) {
        boolean point = name.startsWith(".");
        int digits = name.endsWith("F") ? 9 : name.charAt(name.length() - 1) - '0';
        if (parsing) {
            return to.appendFraction(NANO_OF_SECOND, 0, 9, point);
        }
        return digits == 0 ? to : to.appendFraction(NANO_OF_SECOND, digits, digits, point);
    }

    private static DateTimeFormatter finish(DateTimeFormatterBuilder builder) {
        return builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
    }
}
