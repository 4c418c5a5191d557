package dev.thaw.queries.compare;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.queries.compare.Check.Parameter;
import dev.thaw.queries.sql.Answer;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.ClickHouseAnswers;
import dev.thaw.queries.sql.SnowflakeAnswers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Runs a suite's checks against the warehouses. */
public final class SuiteRunner implements AutoCloseable {
    private static final int MAX_RUNS = 10_000;

    /** For the rows that wait to be sorted, over all threads. */
    private static final long SORT_BYTES = 192L << 20;

    private final Suite suite;
    private final Environment environment;
    private final String purpose;
    private final ClickHouseAnswers clickhouse;
    private final Map<Thread, SnowflakeAnswers> sessions = new ConcurrentHashMap<>();
    private @Nullable String timeZone;

    /** A check with one value for each of its parameters. The label shows those that have others. */
    record Run(Check check, String label, Map<String, String> parameters) {}

    public SuiteRunner(Suite suite, Environment environment, String purpose) {
        this.suite = suite;
        this.environment = environment;
        this.purpose = purpose;
        this.clickhouse = new ClickHouseAnswers(new ClickHouse(environment, purpose));
    }

    public Report compare(Consumer<String> progress) {
        List<Run> runs = runs();
        progress.accept("Comparing " + Formats.count(runs.size(), "answer") + " of " + suite.file() + ".");
        ExecutorService threads = Executors.newFixedThreadPool(suite.parallel());
        try {
            List<Future<Outcome>> started =
                    runs.stream().map(run -> threads.submit(() -> compare(run))).toList();
            return report(started.stream().map(Waiting::result).toList());
        } finally {
            threads.shutdownNow();
        }
    }

    Report report(List<Outcome> outcomes) {
        return Report.of(suite, timeZone, outcomes);
    }

    /** Every combination. Signs in first, so that a wrong password is one error and not one for each check. */
    List<Run> runs() {

        if (!suite.checks().stream().allMatch(Check::captured)) {
            timeZone = snowflake().timeZone();
        }
        // A shared query runs once, so that every check gets the same values.
        Map<Parameter, List<String>> values = new HashMap<>();
        List<Run> runs = new ArrayList<>();
        for (Check check : suite.checks()) {
            List<String> names = List.copyOf(check.parameters().keySet());
            List<List<String>> axes = check.parameters().entrySet().stream()
                    .map(named -> values.computeIfAbsent(named.getValue(), source -> values(named.getKey(), source)))
                    .toList();
            if (runs.size() + axes.stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b) > MAX_RUNS) {
                throw ThawException.misconfigured(suite.file() + " has more than " + Formats.number(MAX_RUNS)
                        + " combinations. Give fewer values, or split the suite.");
            }
            for (List<String> combination : Lists.cartesianProduct(axes)) {
                Map<String, String> parameters = new LinkedHashMap<>();
                StringJoiner varying = new StringJoiner(", ", " (", ")").setEmptyValue("");
                for (int i = 0; i < names.size(); i++) {
                    parameters.put(names.get(i), combination.get(i));
                    if (axes.get(i).size() > 1) {
                        varying.add(names.get(i) + "=" + combination.get(i));
                    }
                }
                runs.add(new Run(check, check.name() + varying, parameters));
            }
        }
        return runs;
    }

    private List<String> values(String name, Parameter parameter) {
        if (parameter instanceof Check.Listed listed) {
            return listed.values();
        }
        try (Answer answer = snowflake().ask(((Check.Queried) parameter).sql(), Map.of())) {
            List<@Nullable String[]> rows = answer.rows().take(MAX_RUNS + 1);
            if (rows.isEmpty() || rows.stream().anyMatch(row -> row[0] == null)) {
                throw ThawException.misconfigured(suite.file() + ": the query of the parameter " + name
                        + " gave NULL or no row. It must give one or more values: is the table empty?");
            }
            return rows.stream().map(row -> requireNonNull(row[0])).toList();
        }
    }

    Outcome compare(Run run) {
        long budget = SORT_BYTES / suite.parallel() / 2;
        try (SortedLines oldLines = new SortedLines(budget);
                SortedLines newLines = new SortedLines(budget)) {
            Layout layout =
                    run.check.captured() ? readCaptured(run, oldLines, newLines) : readBoth(run, oldLines, newLines);
            return Outcome.of(run, new Differ(layout).diff(oldLines.read(), newLines.read()));
        } catch (ThawException e) {
            return Outcome.failed(run, e);
        }
    }

    /** ClickHouse is read first, since it gives up on a client that keeps it waiting. */
    private Layout readBoth(Run run, SortedLines oldLines, SortedLines newLines) {
        try (Answer before = askOld(run);
                Answer after = askNew(run, before.fields())) {
            Layout layout = new Layout(run.check, before.fields(), after.fields());
            after.rows().drain(into(newLines, layout.newLines()));
            before.rows().drain(into(oldLines, layout.oldLines()));
            return layout;
        }
    }

    private Layout readCaptured(Run run, SortedLines oldLines, SortedLines newLines) {
        Path file = suite.directory()
                .resolve(Suite.PLAIN_PLACEHOLDER
                        .matcher(run.check.old())
                        .replaceAll(name -> Matcher.quoteReplacement(run.parameters.get(name.group(1)))));
        try (Answer after = askNew(run, List.of())) {
            Layout layout = new Layout(run.check, after.fields(), after.fields());
            after.rows().drain(into(newLines, layout.newLines()));
            new CapturedFile(file, after.fields(), run.check.ignore()).read(into(oldLines, layout.oldLines()));
            return layout;
        }
    }

    private static Consumer<@Nullable String[]> into(SortedLines lines, Function<@Nullable String[], String> lineOf) {
        return row -> lines.add(lineOf.apply(row));
    }

    Answer askOld(Run run) {
        return snowflake().ask(run.check.old(), run.parameters);
    }

    Answer askNew(Run run, List<Field> oldFields) {
        return clickhouse.ask(
                run.check.sql(),
                run.parameters,
                name -> oldFields.stream()
                        .anyMatch(field -> field.kind() == Answer.Kind.BINARY
                                && field.name().equalsIgnoreCase(name)));
    }

    private SnowflakeAnswers snowflake() {
        return sessions.computeIfAbsent(
                Thread.currentThread(), thread -> new SnowflakeAnswers(environment, purpose, suite.session()));
    }

    @Override
    public void close() {
        sessions.values().forEach(SnowflakeAnswers::close);
        clickhouse.close();
    }
}
