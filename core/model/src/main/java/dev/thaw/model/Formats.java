package dev.thaw.model;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers, durations and counts as people write and read them, in any locale. */
public final class Formats {
    private static final Pattern DURATION =
            Pattern.compile("(?:(\\d{1,4})d)?(?:(\\d{1,6})h)?(?:(\\d{1,7})m(?!s))?(?:(\\d{1,8})s)?(?:(\\d{1,9})ms)?");
    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS);

    private static final Pattern UNSEEN = Pattern.compile("^[\\p{Cc}\\p{Cf}\\p{Z}&&[^ ]]");
    private static final int BAR = 30;

    private Formats() {}

    public static Duration parseDuration(String text) {
        String compact = text.replace(" ", "").toLowerCase(Locale.ROOT);
        if (compact.equals("0")) {
            return Duration.ZERO;
        }
        Matcher parts = DURATION.matcher(compact);
        if (compact.isEmpty() || !parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a duration. Write it like 500ms, 30s, 5m or 25h.");
        }
        Duration sum = Duration.ZERO;
        for (int i = 0; i < UNITS.size(); i++) {
            String amount = parts.group(i + 1);
            sum = amount == null ? sum : sum.plus(Long.parseLong(amount), UNITS.get(i));
        }
        return sum;
    }

    public static String duration(Duration duration) {
        if (duration.toHours() > 0) {
            return duration.toHours() + "h" + unlessZero(duration.toMinutesPart(), "m");
        }
        if (duration.toMinutes() > 0) {
            return duration.toMinutes() + "m" + unlessZero(duration.toSecondsPart(), "s");
        }
        long tenths = Math.max(0, duration.toMillis()) / 100;
        return (tenths >= 100 || tenths % 10 == 0 ? tenths / 10 + "s" : tenths / 10 + "." + tenths % 10 + "s");
    }

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** "1 row", "2,000 rows". */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** A progress bar. */
    public static String bar(long done, long total) {
        int filled = total == 0 ? 0 : (int) (BAR * Math.min(done, total) / total);
        return "█".repeat(filled) + "░".repeat(BAR - filled);
    }

    /** Users' text, cut to length and with no character that a terminal would obey. */
    public static String excerpt(String text, int length) {
        String cut = text.codePointCount(0, text.length()) > length
                ? text.substring(0, text.offsetByCodePoints(0, length)) + "…"
                : text;
        return cut.replaceAll("[\\p{Cc}\\p{Cs}]", "\uFFFD");
    }

    /**
     * An excerpt that shows where a text first differs from another. A character there that would not show is spelled as
     * its code point.
     */
    public static String contrast(String text, String other, int length) {
        int[] own = text.codePoints().toArray();
        int first = Arrays.mismatch(own, other.codePoints().toArray());
        if (first < 0) {
            return excerpt(text, length);
        }
        int start = first < length * 3 / 4 ? 0 : first - length / 4;
        String before = (start == 0 ? "" : "…") + new String(own, start, first - start);
        String rest = UNSEEN.matcher(new String(own, first, Math.min(own.length - first, length)))
                .replaceFirst(unseen ->
                        String.format(Locale.ROOT, "<U+%04X>", unseen.group().codePointAt(0)));
        return excerpt(before + rest, length);
    }

    private static String unlessZero(int amount, String unit) {
        return amount == 0 ? "" : amount + unit;
    }
}
