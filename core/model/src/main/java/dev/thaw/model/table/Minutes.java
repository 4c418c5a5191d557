package dev.thaw.model.table;

import dev.thaw.model.type.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A set of event-time minutes, counted from 1970, as sorted ranges that do not touch.
 *
 * <p>Rows without an event time are all in the minute {@link #NONE}.
 */
public record Minutes(List<Range> ranges) {
    /** Before the year 1, and exact as a JavaScript number. */
    public static final long NONE = -(1L << 32);

    public static final long END = 1L << 40;
    public static final Minutes EMPTY = new Minutes(List.of());
    public static final Minutes ALL = new Minutes(List.of(new Range(NONE, END)));

    /** As many ranges as go into one statement. */
    public static final int MAX_RANGES = 200;

    /** From one minute up to, and without, another. */
    public record Range(long from, long to) {}

    public static long of(@Nullable Object time) {
        return time == null ? NONE : Math.floorDiv(Values.instant(time).getEpochSecond(), 60);
    }

    public static Instant start(long minute) {
        return Instant.ofEpochSecond(minute * 60);
    }

    /** Null for {@link #NONE}. */
    public static @Nullable Instant startIfAny(long minute) {
        return minute == NONE ? null : start(minute);
    }

    /** The first day that starts at or after a minute. */
    public static LocalDate firstDayFrom(long minute) {
        return LocalDate.ofEpochDay(-Math.floorDiv(-minute, 1_440));
    }

    /** The given minutes, and as few others as it takes to stay within {@link #MAX_RANGES}. */
    public static Minutes around(Collection<Long> minutes) {
        return covering(
                minutes.stream().map(minute -> new Range(minute, minute + 1)).toList());
    }

    /** Merges the ranges, closing the smallest gaps first if there are too many. */
    public static Minutes covering(Collection<Range> given) {
        List<Range> merged = merge(
                given.stream().sorted(Comparator.comparingLong(Range::from)).toList(), 0);
        if (merged.size() <= MAX_RANGES) {
            return new Minutes(merged);
        }
        long[] gaps = IntStream.range(1, merged.size())
                .mapToLong(i -> merged.get(i).from - merged.get(i - 1).to)
                .sorted()
                .toArray();
        return new Minutes(merge(merged, gaps[merged.size() - MAX_RANGES - 1]));
    }

    private static List<Range> merge(List<Range> sorted, long maxGap) {
        List<Range> merged = new ArrayList<>();
        for (Range range : sorted) {
            int last = merged.size() - 1;
            if (last >= 0 && range.from - merged.get(last).to <= maxGap) {
                merged.set(last, new Range(merged.get(last).from, Math.max(merged.get(last).to, range.to)));
            } else {
                merged.add(range);
            }
        }
        return merged;
    }

    public Minutes plus(Minutes other) {
        return covering(Stream.concat(ranges.stream(), other.ranges.stream()).toList());
    }

    public Minutes within(Minutes other) {
        return new Minutes(ranges.stream()
                .flatMap(mine -> other.ranges.stream()
                        .map(theirs -> new Range(Math.max(mine.from, theirs.from), Math.min(mine.to, theirs.to))))
                .filter(range -> range.from < range.to)
                .toList());
    }

    /** Some of these minutes, and about how many rows they have. */
    public record Part(Minutes minutes, long rows) {}

    /**
     * Cuts these minutes into ranges with about so many rows each. They cover all of them, also those that have no row.
     *
     * @param rowsByBlock for blocks of {@code width} minutes. No block is divided
     */
    public List<Part> divide(SortedMap<Long, Long> rowsByBlock, int width, long rowsEach) {
        List<Part> parts = new ArrayList<>();
        long from = NONE;
        long rows = 0;
        for (Map.Entry<Long, Long> block : rowsByBlock.entrySet()) {
            if (rows >= rowsEach) {
                parts.add(part(from, block.getKey() * width, rows));
                from = block.getKey() * width;
                rows = 0;
            }
            rows += block.getValue();
        }
        parts.add(part(from, END, rows));
        return parts;
    }

    private Part part(long from, long to, long rows) {
        return new Part(within(new Minutes(List.of(new Range(from, to)))), rows);
    }

    public boolean contains(long minute) {
        return ranges.stream().anyMatch(range -> range.from <= minute && minute < range.to);
    }

    public long size() {
        return ranges.stream().mapToLong(range -> range.to - range.from).sum();
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    public boolean isAll() {
        return equals(ALL);
    }
}
