package dev.thaw.reconcile;

import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Write;
import dev.thaw.reconcile.RowComparator.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the outcomes of comparing single rows into findings and repairs, with each damaged row counted once. */
final class OutcomeResolver {
    private static final int MAX_REMEMBERED = 200_000;

    private final Table table;
    private final TargetRows target;
    private final LogLookup log;
    private final Checkpoint checkpoint;
    private final Findings findings;
    private final boolean lacksOldIdentities;
    private Consumer<Write> repairs = write -> {};

    /** A damaged row can show in more than one check. This is bounded, so past it a row may count twice. */
    private final Set<Object> reported = new HashSet<>();

    OutcomeResolver(TableControl control, TargetRows target, LogLookup log, Checkpoint checkpoint, Findings findings) {
        this.table = control.table();
        this.target = target;
        this.log = log;
        this.checkpoint = checkpoint;
        this.findings = findings;
        this.lacksOldIdentities = control.wasRebuilt() && table.hasMovableRows() && table.writers() == Writers.KAFKA;
    }

    void repairWith(Consumer<Write> consumer) {
        repairs = consumer;
    }

    /** Reports those that are wrong, and holds a row that a later write has replaced against the record of that write. */
    void settle(List<Outcome> outcomes) {
        List<Write> later = new ArrayList<>();
        for (Outcome outcome : byKey(outcomes)) {
            if (outcome instanceof Outcome.Wrong wrong) {
                report(wrong.mismatch());
            } else if (outcome instanceof Outcome.Superseded superseded) {
                later.add(superseded.by());
            }
        }
        confirm(later);
    }

    /** A rebuild keeps only a key's last state, so an identity may be absent because its key was written again. */
    List<Outcome> byKey(List<Outcome> outcomes) {
        List<Identity> absent = outcomes.stream()
                .flatMap(outcome -> absence(outcome).stream())
                .map(Mismatch::identity)
                .filter(table::fits)
                .toList();
        if (!lacksOldIdentities || absent.isEmpty()) {
            return outcomes;
        }
        Map<String, Write> last = new HashMap<>();
        target.findKeysOf(absent).stream()
                .filter(write -> write.version().isLive())
                .forEach(write -> last.merge(
                        table.keyOf(write.identity()), write, (one, other) -> one.isNewerThan(other) ? one : other));
        return outcomes.stream()
                .map(outcome -> absence(outcome)
                        .map(mismatch -> RowComparator.ofAbsentIdentity(
                                table, checkpoint, mismatch, last.get(table.keyOf(mismatch.identity()))))
                        .orElse(outcome))
                .toList();
    }

    private static Optional<Mismatch> absence(Outcome outcome) {
        return outcome instanceof Outcome.Wrong wrong && wrong.mismatch().stored() == null
                ? Optional.of(wrong.mismatch())
                : Optional.empty();
    }

    /** Checks rows that were written after the checkpoint against their Kafka records. */
    void confirm(List<Write> later) {
        Function<Write, @Nullable Write> records = log.find(checkpoint, later);
        List<Mismatch> wrong = later.stream()
                .flatMap(row -> RowComparator.ofLaterRow(table, row, records.apply(row)).stream())
                .toList();
        // A damaged version that has been replaced, by a repair for one, no longer shows under FINAL.
        Map<Identity, Write> latest =
                target.find(wrong.stream().map(Mismatch::identity).toList());
        wrong.stream()
                .filter(mismatch -> Objects.equals(mismatch.stored(), latest.get(mismatch.identity())))
                .forEach(this::report);
    }

    void report(Mismatch mismatch) {
        // A row that only Snowflake has, and that has no key, has no id yet by which to know it again.
        boolean nameless =
                !table.hasKey() && table.keyPartOf(mismatch.identity()).values().get(0) == null;
        if (nameless || isNew(Arrays.asList(mismatch.identity(), mismatch.from()))) {
            mismatch.repair(table, checkpoint).ifPresent(repairs);
        }
        if (nameless || isNew(mismatch.identity())) {
            findings.add(
                    mismatch.kind(), mismatch.minute(table), mismatch.from() == null, () -> mismatch.describe(table));
        }
    }

    private boolean isNew(Object report) {
        return reported.size() < MAX_REMEMBERED ? reported.add(report) : !reported.contains(report);
    }
}
