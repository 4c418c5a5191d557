package dev.thaw.queries.compare;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.thaw.core.ThawException;
import dev.thaw.queries.compare.SuiteRunner.Run;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One check, run with one combination of its parameters.
 *
 * @param rows null if it failed
 * @param exitCode 0 if it agrees, or is empty and may be
 */
public record Outcome(
        String check,
        String label,
        String layer,
        Map<String, String> parameters,
        Verdict verdict,
        @Nullable Diff rows,
        @Nullable String error,
        @JsonIgnore int exitCode) {

    static Outcome of(Run run, Diff diff) {
        Verdict verdict = diff.verdict();
        return of(run, verdict, diff, null, verdict.agrees() ? 0 : 1);
    }

    static Outcome failed(Run run, ThawException failure) {
        // A query that a warehouse refuses is a fault of the suite, and says nothing of the data.
        int code = Math.max(failure.kind().exitCode(), ThawException.Kind.MISCONFIGURED.exitCode());
        return of(run, Verdict.FAILED, null, failure.getMessage(), code);
    }

    private static Outcome of(Run run, Verdict verdict, @Nullable Diff rows, @Nullable String error, int exitCode) {
        Check check = run.check();
        return new Outcome(check.name(), run.label(), check.layer(), run.parameters(), verdict, rows, error, exitCode);
    }

    Outcome excused() {
        return new Outcome(check, label, layer, parameters, verdict, rows, error, 0);
    }
}
