package dev.thaw.operations.check;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.thaw.core.ThawException;
import dev.thaw.model.Hazard;
import dev.thaw.protocol.Failures;
import dev.thaw.snowflake.AccountProbes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The results of {@code check}. A check that throws has failed, and the others still run. */
public final class Checklist {
    private final List<Item> items = new ArrayList<>();
    private int exitCode;

    public enum Status {
        OK,
        /** {@code init} sees to it. */
        TO_DO,
        NOT_TRIED,
        FAILED
    }

    /** @param fix a statement or command that mends it */
    public record Item(
            String subject,
            String check,
            Status status,
            @Nullable String problem,
            @Nullable String fix) {
        @JsonProperty
        public boolean ok() {
            return status != Status.FAILED;
        }
    }

    /** Thrown by a check that finds only what {@code init} mends. */
    @SuppressWarnings("serial") // It is never serialized.
    static final class ToDo extends RuntimeException {
        private final Hazard pending;

        ToDo(Hazard pending) {
            this.pending = pending;
        }
    }

    void check(String subject, String check, Supplier<List<Hazard>> test) {
        try {
            List<Hazard> failures = test.get();
            if (failures.isEmpty()) {
                items.add(new Item(subject, check, Status.OK, null, null));
            }
            failures.forEach(failure -> fail(subject, check, failure, ThawException.Kind.REFUSED));
        } catch (ToDo e) {
            items.add(new Item(subject, check, Status.TO_DO, e.pending.problem(), e.pending.fix()));
        } catch (AccountProbes.NotTried e) {
            items.add(new Item(subject, check, Status.NOT_TRIED, e.getMessage(), null));
        } catch (RuntimeException e) {
            ThawException explained = Failures.explain(e);
            fail(subject, check, new Hazard(explained.getMessage()), explained.kind());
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

    private void fail(String subject, String check, Hazard failure, ThawException.Kind kind) {
        items.add(new Item(subject, check, Status.FAILED, failure.problem(), failure.fix()));
        exitCode = Math.max(exitCode, kind.exitCode());
    }

    public List<Item> items() {
        return List.copyOf(items);
    }

    public int exitCode() {
        return exitCode;
    }
}
