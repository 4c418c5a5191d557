package dev.thaw.cutover;

import dev.thaw.core.Failures;
import dev.thaw.core.ThawException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The results of {@code check}. A check that throws has failed, and the others still run. */
public final class Checklist {
    private final List<Item> items = new ArrayList<>();
    private int exitCode;

    /** @param fix a statement or command that mends it */
    public record Item(
            String subject,
            String check,
            boolean ok,
            @Nullable String problem,
            @Nullable String fix) {}

    record Failure(String problem, @Nullable String fix) {}

    void check(String subject, String check, Supplier<List<Failure>> test) {
        try {
            List<Failure> failures = test.get();
            if (failures.isEmpty()) {
                items.add(new Item(subject, check, true, null, null));
            }
            failures.forEach(failure -> fail(subject, check, failure, ThawException.Kind.REFUSED));
        } catch (RuntimeException e) {
            ThawException explained = Failures.explain(e);
            fail(subject, check, new Failure(explained.getMessage(), null), explained.kind());
        }
    }

    /** A check that passes by giving something that further checks need. */
    <T> Optional<T> obtain(String subject, String check, Supplier<T> supplier) {
        List<T> obtained = new ArrayList<>();
        check(subject, check, () -> {
            obtained.add(supplier.get());
            return List.of();
        });
        return obtained.stream().findAny();
    }

    private void fail(String subject, String check, Failure failure, ThawException.Kind kind) {
        items.add(new Item(subject, check, false, failure.problem, failure.fix));
        exitCode = Math.max(exitCode, kind.exitCode());
    }

    public List<Item> items() {
        return List.copyOf(items);
    }

    public int exitCode() {
        return exitCode;
    }
}
