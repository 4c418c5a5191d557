package dev.thaw.relay.format;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date, a time or both, in any form that Snowflake's loaders detect by themselves, and in those of ISO 8601 that Java and Debezium
 * write.
 */
record TimeText(
        @Nullable LocalDate date, LocalTime time, @Nullable ZoneOffset offset) {
    private static final List<String> MONTHS =
            List.of("january february march april may june july august september october november december".split(" "));
    private static final String WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)";
    private static final String CLOCK =
            "(?<hour>\\d\\d?)(?::(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)(?:\\.(?<fraction>\\d*+))?)?)? *+(?<half>[ap]m)?";
    private static final String ZONE =
            " *+(?<utc>z|utc|gmt)?(?:(?<sign>[+-])(?<hours>\\d\\d?)(?::?(?<minutes>\\d\\d)(?::(?<seconds>\\d\\d))?)?(?: utc)?)?";

    /** Java puts the name of a region after the offset. */
    private static final String REGION = "(?:(?<=z|[+-]\\d\\d:\\d\\d)\\[[\\w/+:-]++])?";

    private static final String THEN_TIME = "(?:(?:t| ++)" + CLOCK + ")?" + ZONE + REGION;
    private static final List<Pattern> DATES = List.of(
            form("(?<year>\\d{4})-(?<month>\\d\\d?)-(?<day>\\d\\d?)" + THEN_TIME),
            form("(?<month>\\d\\d?)/(?<day>\\d\\d?)/(?<year>\\d{4})" + THEN_TIME),
            form("(?:" + WEEKDAY + ", *+)?(?<day>\\d\\d?)[ -](?<month>[a-z]{3,9})[ -](?<year>\\d{4})" + THEN_TIME),
            form(WEEKDAY + " (?<month>[a-z]{3,9}) ++(?<day>\\d\\d?) " + CLOCK + ZONE + " *(?<=\\s)(?<year>\\d{4})"));
    private static final Pattern TIME = form("(?=\\d\\d?:)" + CLOCK + ZONE);

    private static Pattern form(String pattern) {
        return Pattern.compile(pattern, Pattern.CASE_INSENSITIVE);
    }

    /** What has no time is at midnight. Null if the text has no such form, or names no such day. */
    static @Nullable TimeText parse(String text) {
        String stripped = text.strip();
        try {
            for (Pattern form : DATES) {
                Matcher parts = form.matcher(stripped);
                if (parts.matches()) {
                    LocalDate date =
                            LocalDate.of(number(parts, "year"), month(parts.group("month")), number(parts, "day"));
                    return new TimeText(date, time(parts), offset(parts));
                }
            }
            Matcher parts = TIME.matcher(stripped);
            return parts.matches() ? new TimeText(null, time(parts), offset(parts)) : null;
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static int number(Matcher parts, String group) {
        return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
    }

    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        String name = text.toLowerCase(Locale.ROOT);
        return 1
                + MONTHS.stream()
                        .filter(month -> name.length() == 3 ? month.startsWith(name) : month.equals(name))
                        .findFirst()
                        .map(MONTHS::indexOf)
                        .orElse(-1);
    }

    private static LocalTime time(Matcher parts) {
        int hour = number(parts, "hour");
        String half = parts.group("half");
        if (half != null) {
            if (hour < 1 || hour > 12) {
                throw new DateTimeException("The hour is not on a clock's face");
            }
            hour = hour % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
        }
        String nanos = (requireNonNullElse(parts.group("fraction"), "") + "000000000").substring(0, 9);
        return LocalTime.of(hour, number(parts, "minute"), number(parts, "second"), Integer.parseInt(nanos));
    }

    private static @Nullable ZoneOffset offset(Matcher parts) {
        if (parts.group("sign") == null) {
            return parts.group("utc") == null ? null : ZoneOffset.UTC;
        }
        int sign = "-".equals(parts.group("sign")) ? -1 : 1;
        return ZoneOffset.ofHoursMinutesSeconds(
                sign * number(parts, "hours"), sign * number(parts, "minutes"), sign * number(parts, "seconds"));
    }
}
