package dev.thaw.operations;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.thaw.core.ThawException;
import dev.thaw.protocol.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a command made of each of its tables. A table that fails gets a result of its own, and the others go on. */
public record TableResults<R>(List<R> results, List<Failure> failures) {

    /** @param error names the table, the cause and the next step */
    public record Failure(
            String source,
            String error,
            int exitCode,
            @JsonIgnore Exception cause) {}

    public static <T> TableResults<T> of(List<T> tables) {
        return new TableResults<>(tables, List.of());
    }

    /** @param source gives a table's name in Snowflake */
    public static <T, R> TableResults<R> of(List<T> tables, Function<T, ?> source, Function<T, R> work) {
        return of(tables).then(source, work);
    }

    /** Takes the tables that have not failed through one more step. */
    public <S> TableResults<S> then(Function<R, ?> source, Function<R, S> work) {
        List<S> done = new ArrayList<>();
        List<Failure> failed = new ArrayList<>(failures);
        for (R table : results) {
            try {
                done.add(work.apply(table));
            } catch (RuntimeException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                String name = source.apply(table).toString();

                ThawException explained = Failures.explain(e);
                String message = explained.getMessage();
                failed.add(new Failure(
                        name,
                        message.contains(name) ? message : name + ": " + message,
                        explained.kind().exitCode(),
                        e));
            }
        }
        return new TableResults<>(done, failed);
    }

    public TableResults<R> and(TableResults<R> others) {
        return new TableResults<>(
                Stream.concat(results.stream(), others.results.stream()).toList(),
                Stream.concat(failures.stream(), others.failures.stream()).toList());
    }

    /** Keeps only the results that pass the test, unless none does. */
    public TableResults<R> preferring(Predicate<R> test) {
        List<R> passing = results.stream().filter(test).toList();
        return passing.isEmpty() ? this : new TableResults<>(passing, failures);
    }

    /** The results, for a caller that needs every table to succeed. */
    public List<R> orElseThrow() {
        if (!failures.isEmpty()) {
            throw ThawException.refused(failures.get(0).error);
        }
        return results;
    }

    /** The highest of the failures', or 0. */
    public int exitCode() {
        return failures.stream().mapToInt(Failure::exitCode).max().orElse(0);
    }
}
