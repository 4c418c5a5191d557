package dev.thaw.queries.advise;

import dev.thaw.queries.advise.ScratchTables.Range;
import java.util.Arrays;
import java.util.List;

/**
 * How mixed up the granules are, in the terms that Snowflake has for micro-partitions. Both are means over granules.
 *
 * @param overlaps the other granules whose range meets its own
 * @param depth the most granules that could hold any one value of its range
 */
record Overlap(double overlaps, double depth) {
    static Overlap of(List<Range> ranges) {
        int[] depths = new int[ranges.stream().mapToInt(Range::high).max().orElse(0) + 1];
        for (Range range : ranges) {
            for (int value = range.low(); value <= range.high(); value++) {
                depths[value]++;
            }
        }
        double overlaps = 0;
        double depth = 0;
        for (Range range : ranges) {
            overlaps += ranges.stream()
                            .filter(other -> other.low() <= range.high() && other.high() >= range.low())
                            .count()
                    - 1;
            depth += Arrays.stream(depths, range.low(), range.high() + 1).max().orElseThrow();
        }
        return new Overlap(overlaps / ranges.size(), depth / ranges.size());
    }
}
