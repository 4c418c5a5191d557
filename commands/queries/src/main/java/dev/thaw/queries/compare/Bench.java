package dev.thaw.queries.compare;

import com.google.common.math.Quantiles;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.queries.compare.SuiteRunner.Run;
import dev.thaw.queries.compare.Timings.Timing;
import dev.thaw.queries.sql.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Times a suite's queries on both warehouses, one at a time. Comparing the answers first also warms both up. */
public final class Bench {
    private static final int RUNS = 3;

    private Bench() {}

    public static Timings run(Suite suite, Environment environment, Consumer<String> progress) {
        suite.checks().stream().filter(Check::captured).findFirst().ifPresent(check -> {
            throw ThawException.misconfigured(suite.file() + ": a file cannot be timed. Give " + check.name()
                    + " an `old` query, or leave it out.");
        });
        try (SuiteRunner runner = new SuiteRunner(suite, environment, "bench")) {
            List<Run> runs = runner.runs();
            List<Outcome> outcomes =
                    runner.report(runs.stream().map(runner::compare).toList()).checks();
            List<Timing> timings = new ArrayList<>();
            for (Run run : runs) {
                Outcome outcome = outcomes.get(timings.size());
                String description = run.check().description();
                if (outcome.verdict() == Verdict.FAILED) {
                    timings.add(Timing.untimed(description, outcome));
                    continue;
                }
                progress.accept("Timing " + Formats.excerpt(outcome.label(), 100) + ".");
                timings.add(Timing.of(
                        description,
                        outcome,
                        medianMillis(() -> runner.askOld(run)),
                        medianMillis(() -> runner.askNew(run, List.of()))));
            }
            return Timings.of(timings);
        }
    }

    /** From sending the query to having read its last row. */
    private static double medianMillis(Supplier<Answer> query) {
        double[] millis = new double[RUNS];
        for (int i = 0; i < RUNS; i++) {
            long start = System.nanoTime();
            query.get().rows().drain(row -> {});
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        return Quantiles.median().compute(millis);
    }
}
