package dev.thaw.queries.csv;

import java.time.LocalDate;
import java.time.Month;
import java.time.YearMonth;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A date as a person or a spreadsheet wrote it. Unless its year comes first or its month is named, it depends on the
 * file's {@link DateOrder}.
 *
 * @param settled whether {@code first} is known to be the month
 * @param rest what follows it in the cell
 */
public record WrittenDate(int year, int first, int second, boolean settled, String rest) {
    private static final Pattern YEAR_LAST =
            form("(?<first>\\d\\d?)[-/.]\\h?(?<second>\\d\\d?)[-/.]\\h?(?<year>\\d{4})");
    private static final List<Pattern> FORMS = List.of(
            form("(?<year>\\d{4})[-/.](?<first>\\d\\d?)[-/.](?<second>\\d\\d?)"),
            YEAR_LAST,
            form("(?<second>\\d\\d?)[-/.\\h]++(?<first>[a-z]{3,9})[-/.,\\h]++(?<year>\\d{4})"),
            form("(?<first>[a-z]{3,9})[-/.\\h]++(?<second>\\d\\d?)[-/,\\h]++(?<year>\\d{4})"),
            form("(?<year>\\d{4})[-/\\h](?<first>[a-z]{3,9})[-/\\h](?<second>\\d\\d?)"));

    private static Pattern form(String date) {
        return Pattern.compile(date + "(?!\\d)", Pattern.CASE_INSENSITIVE);
    }

    /** Empty unless the cell starts with a date that exists in one order at least. */
    public static Optional<WrittenDate> atStartOf(String cell) {
        return FORMS.stream()
                .map(form -> form.matcher(cell))
                .filter(Matcher::lookingAt)
                .findFirst()
                .map(parts -> new WrittenDate(
                        Integer.parseInt(parts.group("year")),
                        number(parts.group("first")),
                        Integer.parseInt(parts.group("second")),
                        !parts.pattern().equals(YEAR_LAST),
                        cell.substring(parts.end())))
                .filter(date -> Stream.of(DateOrder.values())
                        .anyMatch(order -> date.in(order).isPresent()));
    }

    /** Of digits or of a month's English name. Any other word gives 0, which is no month. */
    private static int number(String text) {
        return Character.isDigit(text.charAt(0))
                ? Integer.parseInt(text)
                : Stream.of(Month.values())
                        .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
                        .mapToInt(Month::getValue)
                        .findAny()
                        .orElse(0);
    }

    /** Empty if there is no such date in this order. */
    public Optional<LocalDate> in(DateOrder order) {
        boolean monthFirst = settled || order == DateOrder.MONTH_FIRST;
        int month = monthFirst ? first : second;
        int day = monthFirst ? second : first;
        return month >= 1 && month <= 12 && YearMonth.of(year, month).isValidDay(day)
                ? Optional.of(LocalDate.of(year, month, day))
                : Optional.empty();
    }

    /** @param order the file's, which takes a reading of the whole file, and so is asked for only if it matters */
    public LocalDate resolve(Supplier<DateOrder> order) {
        return in(dependsOnOrder() ? order.get() : DateOrder.MONTH_FIRST).orElseThrow();
    }

    public boolean dependsOnOrder() {
        return !settled && first != second;
    }
}
