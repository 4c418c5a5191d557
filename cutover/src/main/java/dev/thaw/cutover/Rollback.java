package dev.thaw.cutover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.ControlLog;
import dev.thaw.core.control.ControlRecord.Resolved;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.held.HeldChanges;
import dev.thaw.core.held.Holds;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Positions;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.parity.ParityEvent;
import dev.thaw.core.table.Minutes;
import dev.thaw.core.table.Table;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.snowflake.Snowflake;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code rollback}: back to dual-write. The Snowflake sink goes on from where it stopped, and producers do nothing. */
public final class Rollback {
    private static final int SHOWN = 5;

    private final Context context;
    private final Supplier<Wait> wait;
    private final @Nullable String force;

    /** @param force the reason to go back without knowing that Snowflake still has its rows */
    public Rollback(Context context, Supplier<Wait> wait, @Nullable String force) {
        this.context = context;
        this.wait = wait;
        this.force = force;
    }

    /** Flips every table first, and then waits until Snowflake has all that was written by then. */
    public TableResults<String> run(TableResults<Table> tables) {
        return tables.preferring(table -> wasCutOver(context.control(table)))
                .then(table -> table, this::flip)
                .then(table -> table, this::catchUp);
    }

    private static boolean wasCutOver(TableControl control) {
        return control.lastCutover() >= 0 && Authority.of(control).underWay();
    }

    private Table flip(Table table) {
        TableControl control = context.control(table);
        if (!wasCutOver(control)) {
            throw ThawException.refused("There is nothing to roll back: " + table + " is in " + control.phase() + ".");
        } else if (control.phase() == Phase.CUT_OVER && force != null) {
            context.migration().controlLog().transition(control, Phase.DUAL_WRITE, List.of(), force);
        } else if (control.phase() == Phase.CUT_OVER) {
            flipIfSnowflakeIsWhole(control);
        }
        return table;
    }

    /** Snowflake decides the rows again afterwards, so ClickHouse would lose whatever Snowflake has lost. */
    private void flipIfSnowflakeIsWhole(TableControl control) {
        Table table = control.table();
        ControlLog log = context.migration().controlLog();
        try (Snowflake snowflake = context.snowflake("rollback")) {
            Evidence evidence = Verification.awaitCheckpoint(
                    context, table, wait.get(), snowflake.now(), Positions.start(table.partitions()));
            List<HeldChanges> withheld = evidence.holds().withheld();
            if (withheld.isEmpty()) {
                log.transition(control, Phase.DUAL_WRITE, List.of(), null);
                return;
            }
            ParityEvent.Reading reading = compare(evidence, snowflake);
            log.transition(
                    control,
                    Phase.DUAL_WRITE,
                    List.of("Snowflake was changed after the cutover, and has every row that it had then."),
                    null);
            if (reading.differentMinutes() == 0) {
                log.resolve(
                        table.target(), withheld.stream().map(HeldChanges::id).toList(), Resolved.RESTORED);
            }
            // Rows that were only added in Snowflake are differences from now on.
            Verification.publish(context, table, reading);
        }
    }

    private ParityEvent.Reading compare(Evidence evidence, Snowflake snowflake) {
        Table table = evidence.control().table();
        Checkpoint checkpoint = requireNonNull(evidence.bridge().checkpoint());
        if (!checkpoint.moment().hasTable()) {
            throw refusal(evidence, "Snowflake has lost all of its rows.", List.of());
        }
        Verification.awaitClickHouse(context, table, wait.get(), checkpoint.positions(), checkpoint);
        try (ClickHouse clickhouse = context.clickhouse("rollback");
                Reconciler reconciler =
                        new Reconciler(context.migration(), evidence.control(), snowflake, clickhouse)) {
            ParityEvent.Start start = reconciler.start();
            Findings findings = reconciler
                    .at(checkpoint, Holds.NONE)
                    .everything(checkpoint.positions())
                    .findings();
            long lost = findings.total(Difference.Kind.EXTRA);
            long changed = findings.total(Difference.Kind.CHANGED);
            if (lost + changed > 0) {
                throw refusal(
                        evidence,
                        "Since the cutover Snowflake has lost %s, and has other values in %s."
                                .formatted(Words.count(lost, "row"), Words.number(changed)),
                        findings.examples().stream()
                                .filter(found -> found.kind() == Difference.Kind.EXTRA
                                        || found.kind() == Difference.Kind.CHANGED)
                                .limit(SHOWN)
                                .map(Difference::key)
                                .toList());
            }
            return findings.reading(start, checkpoint, checkpoint.positions(), Minutes.ALL);
        }
    }

    private static ThawException refusal(Evidence evidence, String loss, List<String> keys) {
        return ThawException.refused("Rollback refused for "
                + evidence.control().table() + ". "
                + evidence.holds().lastUnknown().map(held -> held.cause() + " ").orElse("")
                + loss + (keys.isEmpty() ? "" : " Among the keys: " + String.join(", ", keys) + ".")
                + " Restore them in Snowflake, from Time Travel or from ClickHouse, and run `thaw rollback` again. If the"
                + " changes were meant, apply them to ClickHouse first: `thaw dead-letters retry "
                + evidence.holds().withheld().stream()
                        .limit(SHOWN)
                        .map(held -> held.id() + " ")
                        .collect(joining())
                + "--table " + evidence.control().table().target() + "`.");
    }

    private String catchUp(Table table) {
        context.progress().accept(table + " is in DUAL_WRITE. Waiting for Snowflake to catch up.");
        Wait patience = wait.get();
        Positions end = Verification.logEnd(context, table, patience);
        Predicate<Evidence> caughtUp = evidence ->
                evidence.snowflake().filter(sink -> sink.applied().reached(end)).isPresent();
        Evidence evidence = context.await(
                table,
                patience,
                "Snowflake to catch up. Run `thaw rollback` again to go on waiting",
                caughtUp.or(seen -> seen.control().phase() != Phase.DUAL_WRITE));
        if (evidence.control().phase() != Phase.DUAL_WRITE) {
            throw ThawException.refused(table + " was rolled back, and someone has since moved it to "
                    + evidence.control().phase() + ". See `thaw status`.");
        }
        return table + " is back in DUAL_WRITE, and Snowflake has caught up."
                + (evidence.deadLetters() == 0
                        ? ""
                        : " See `thaw dead-letters list` for " + Words.count(evidence.deadLetters(), "dead letter")
                                + ".");
    }
}
