package dev.thaw.queries.advise;

import dev.thaw.model.Formats;
import dev.thaw.snowflake.SourceFacts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whether a table repays the cost of a clustering key: four of five tests should hold. Null is unknown. */
public record Worth(@Nullable Boolean worthIt, List<Test> tests) {
    public record Test(String name, @Nullable Boolean holds, String evidence) {}

    /** @param reads how many queries read the table in the days of the history, like {@code changedHours} */
    static Worth of(
            SourceFacts facts,
            Optional<Clustering> clustering,
            Optional<Long> reads,
            Workload workload,
            Optional<Double> changedHours) {
        List<Test> tests = List.of(
                new Test(
                        "a terabyte, or a billion rows",
                        facts.bytes() >= 1e12 || facts.rows() >= 1e9,
                        Formats.count(facts.rows(), "row") + ", " + Advice.bytes(facts.bytes())),
                test(
                        "over 1,000 micro-partitions",
                        clustering.map(Clustering::partitions),
                        count -> count > 1_000,
                        Formats::number),
                test(
                        "read at least hourly",
                        reads.map(count -> (double) count / Usage.DAYS),
                        daily -> daily >= 24,
                        perDay("reads")),
                test(
                        "half of the queries filter, or join on equality",
                        Optional.of(workload).filter(seen -> seen.runs() > 0),
                        seen -> 2 * seen.narrowingRuns() >= seen.runs(),
                        seen -> Formats.number(seen.narrowingRuns()) + " of " + Formats.number(seen.runs())),
                test(
                        "updated at most three times a day",
                        changedHours.map(hours -> hours / Usage.DAYS),
                        daily -> daily <= 3,
                        perDay("hours with a change")));
        long holding =
                tests.stream().filter(test -> Boolean.TRUE.equals(test.holds)).count();
        long failing =
                tests.stream().filter(test -> Boolean.FALSE.equals(test.holds)).count();
        return new Worth((holding >= 4 || failing >= 2) ? Boolean.valueOf(holding >= 4) : null, tests);
    }

    private static <T> Test test(String name, Optional<T> figure, Predicate<T> holds, Function<T, String> evidence) {
        return figure.map(known -> new Test(name, holds.test(known), evidence.apply(known)))
                .orElse(new Test(name, null, ""));
    }

    private static Function<Double, String> perDay(String what) {
        return daily -> String.format(Locale.ROOT, "%,.1f %s a day", daily, what);
    }
}
