package dev.thaw.queries.compare;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a suite showed.
 *
 * @param timezone the one that the old side ran in, or null if it is all captured files
 * @param firstWrongLayer where to start looking, since a fault in one layer shows in those after it
 * @param checks in the order of their layers
 */
public record Report(
        String suite,
        @Nullable String timezone,
        boolean passed,
        @Nullable String firstWrongLayer,
        List<Outcome> checks) {
    static Report of(Suite suite, @Nullable String timezone, List<Outcome> outcomes) {
        List<String> mayBeEmpty = suite.checks().stream()
                .filter(Check::allowEmpty)
                .map(Check::name)
                .filter(name -> outcomes.stream()
                        .anyMatch(outcome -> outcome.check().equals(name) && outcome.verdict() != Verdict.EMPTY))
                .toList();
        List<Outcome> judged = outcomes.stream()
                .map(outcome -> outcome.verdict() == Verdict.EMPTY && mayBeEmpty.contains(outcome.check())
                        ? outcome.excused()
                        : outcome)
                .toList();
        String layer = judged.stream()
                .filter(outcome -> outcome.exitCode() != 0)
                .map(Outcome::layer)
                .findFirst()
                .orElse(null);
        return new Report(suite.file().toString(), timezone, layer == null, layer, judged);
    }

    public int exitCode() {
        return exitCode(checks);
    }

    /** A difference that was seen outranks a check that could not be made. */
    static int exitCode(List<Outcome> outcomes) {
        return outcomes.stream().anyMatch(outcome -> outcome.verdict() == Verdict.DIFFERENT)
                ? 1
                : outcomes.stream().mapToInt(Outcome::exitCode).max().orElse(0);
    }

    public String summary() {
        String verdicts =
                checks.stream().collect(groupingBy(Outcome::verdict, TreeMap::new, counting())).entrySet().stream()
                        .map(count -> Formats.number(count.getValue()) + " " + count.getKey())
                        .collect(joining(", "));
        return passed
                ? "Passed: " + verdicts + "."
                : "Not passed: " + verdicts + ". The first layer that goes wrong is " + firstWrongLayer + ".";
    }
}
