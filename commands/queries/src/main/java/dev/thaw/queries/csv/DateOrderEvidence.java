package dev.thaw.queries.csv;

import dev.thaw.core.ThawException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Settles one order of day and month for a whole file. The best evidence is a date that exists in one order only. A reader
 * that knows what the dates mean can add weaker evidence, which counts where there is no such date.
 */
public final class DateOrderEvidence {
    private final Path file;
    private final Map<DateOrder, Long> lineThatNeeds = new EnumMap<>(DateOrder.class);
    private final Map<DateOrder, Long> lineThatSuggests = new EnumMap<>(DateOrder.class);
    private @Nullable ThawException ambiguity;

    public DateOrderEvidence(Path file) {
        this.file = file;
    }

    /** @param subject how a message that calls the date ambiguous begins */
    public void add(long line, WrittenDate date, String subject) {
        addUsuallyMonthFirst(line, date);
        if (ambiguity == null && date.dependsOnOrder()) {
            ambiguity = error(
                    line,
                    subject + " is ambiguous: nothing in the file shows whether the day or the month comes first.");
        }
    }

    /** A date in a form that is known to have the month first, unless the file shows otherwise. */
    public void addUsuallyMonthFirst(long line, WrittenDate date) {
        for (DateOrder order : DateOrder.values()) {
            if (date.in(order.other()).isEmpty()) {
                lineThatNeeds.putIfAbsent(order, line);
            }
        }
    }

    public void suggest(long line, DateOrder order) {
        lineThatSuggests.putIfAbsent(order, line);
    }

    /**
     * An order in which every date that was added exists.
     *
     * @throws ThawException if the file shows both orders, or needs one and shows neither
     */
    public DateOrder order() {
        Map<DateOrder, Long> evidence = lineThatNeeds.isEmpty() ? lineThatSuggests : lineThatNeeds;
        Long dayFirst = evidence.get(DateOrder.DAY_FIRST);
        Long monthFirst = evidence.get(DateOrder.MONTH_FIRST);
        if (dayFirst != null && monthFirst != null) {
            throw error(dayFirst, "the day comes first here, and the month in line " + monthFirst + ".");
        } else if (evidence.isEmpty() && ambiguity != null) {
            throw ambiguity;
        }
        return dayFirst == null ? DateOrder.MONTH_FIRST : DateOrder.DAY_FIRST;
    }

    public ThawException error(long line, String complaint) {
        return ThawException.misconfigured(
                file + ", line " + line + ": " + complaint + " Write the dates with the year first, as in 2021-10-03.");
    }
}
