package dev.thaw.clickhouse;

/** SQL for the text of {@link Values#text} of a value that shows as a date or a time. Text holds every year. It is NULL for any other. */
final class TimeStrings {
    private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
    private static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?";
    private static final String MIDNIGHT = "00:00:00.000000000";

    private TimeStrings() {}

    static String time(String value) {
        String text = "toString(" + value + ")";
        return "if(%s, %s, NULL)".formatted(matches(text, CLOCK), padded(text, MIDNIGHT));
    }

    /** The wall clock that the value shows or, if it is text with an offset, that in UTC. */
    static String timestamp(String value) {
        String text = "toString(" + value + ")";
        return "multiIf(%s, %s, %s, toString(parseDateTime64BestEffortOrNull(%s, 9, 'UTC')), NULL)"
                .formatted(
                        matches(text, DAY + "([ T]" + CLOCK + "Z?)?"),
                        padded("replaceOne(replaceOne(" + text + ", 'T', ' '), 'Z', '')", "0000-00-00 " + MIDNIGHT),
                        matches(text, DAY + "[ T]" + CLOCK + " ?[+-]\\d\\d(:?\\d\\d)?"),
                        text);
    }

    static String date(String value) {
        return "if(endsWith(%1$s, ' %2$s'), substring(%1$s, 1, 10), NULL)".formatted(timestamp(value), MIDNIGHT);
    }

    private static String matches(String text, String pattern) {
        return "match(" + text + ", " + ClickHouseSql.literal("^" + pattern + "$") + ")";
    }

    private static String padded(String text, String zero) {
        return "concat(%1$s, substring('%2$s', length(%1$s) + 1))".formatted(text, zero);
    }
}
