package dev.thaw.operations.cutover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.verify.Verification;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code rollback}: back to dual-write. The Snowflake sink goes on from where it stopped, and producers do nothing.
 *
 * @param force the reason to go back without knowing that Snowflake still has its rows
 */
public record Rollback(
        Context context,
        Supplier<WaitLimit> waits,
        @Nullable String force) {
    private static final int SHOWN = 5;

    /** Flips every table first, and then waits until Snowflake has all that was written by then. */
    public TableResults<String> run(TableResults<Table> tables) {
        return tables.preferring(table -> wasCutOver(context.control(table)))
                .then(table -> table, this::flip)
                .then(table -> table, this::catchUp);
    }

    private static boolean wasCutOver(TableControl control) {
        return control.lastCutover() >= 0 && control.authority().underWay();
    }

    private Table flip(Table table) {
        TableControl control = context.control(table);
        if (!wasCutOver(control)) {
            throw ThawException.refused("There is nothing to roll back: " + table + " is in "
                    + control.phase().label(table.writers()) + ".");
        } else if (control.phase() == Phase.CUT_OVER && force != null) {
            context.controlLog().transition(control, Phase.DUAL_WRITE, List.of(), force);
        } else if (control.phase() == Phase.CUT_OVER) {
            flipIfSnowflakeIsWhole(control);
        }
        new InsertGuard(context, table).lower();
        return table;
    }

    /** Snowflake decides the rows again afterwards, so ClickHouse would lose whatever Snowflake has lost. */
    private void flipIfSnowflakeIsWhole(TableControl control) {
        Table table = control.table();
        ControlLog log = context.controlLog();
        try (Snowflake snowflake = context.snowflake("rollback")) {
            Evidence evidence = Verification.awaitCheckpoint(
                    context, table, waits.get(), snowflake.now(), Positions.start(table.partitions()));
            List<HeldChanges> withheld = evidence.holds().withheld();
            if (withheld.isEmpty()) {
                // DDL changes rows without a trace, and the bridge may not have looked for it yet.
                new SourceTable(snowflake, table)
                        .identity()
                        .requireSame(
                                requireNonNull(evidence.bridge().checkpoint()).offset());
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
        Table table = evidence.table();
        Checkpoint checkpoint = requireNonNull(evidence.bridge().checkpoint());
        if (!checkpoint.offset().hasTable()) {
            throw refusal(evidence, "Snowflake has lost all of its rows.", List.of());
        }
        Verification.awaitClickHouse(context, table, waits.get(), checkpoint.positions(), checkpoint);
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
                String loss = "Since the cutover Snowflake has lost " + Formats.count(lost, "row")
                        + ", and has other values in " + Formats.number(changed) + ".";
                Set<Difference.Kind> kinds = Set.of(Difference.Kind.EXTRA, Difference.Kind.CHANGED);
                Stream<Difference> examples = findings.examples().stream().filter(row -> kinds.contains(row.kind()));
                throw refusal(
                        evidence,
                        loss,
                        examples.limit(SHOWN).map(Difference::key).toList());
            }
            return findings.reading(start, checkpoint, checkpoint.positions(), Minutes.ALL);
        }
    }

    private static ThawException refusal(Evidence evidence, String loss, List<String> keys) {
        Holds holds = evidence.holds();
        String cause = holds.lastUnknown().map(held -> held.cause() + " ").orElse("");
        String ids = holds.withheld().stream()
                .limit(SHOWN)
                .map(held -> held.id() + " ")
                .collect(joining());
        return ThawException.refused("Rollback refused for " + evidence.table() + ". " + cause + loss
                + (keys.isEmpty() ? "" : " Among the keys: " + String.join(", ", keys) + ".")
                + " Restore them in Snowflake, from Time Travel or from ClickHouse, and run `thaw rollback` again. If the"
                + " changes were meant, apply them to ClickHouse first: `thaw dead-letters retry " + ids + "--table "
                + evidence.table().target() + "`.");
    }

    private String catchUp(Table table) {
        context.say(table + " is in DUAL_WRITE. Waiting for Snowflake to catch up.");
        WaitLimit limit = waits.get();
        Positions end = Verification.logEnd(context, table, limit);
        Predicate<Evidence> caughtUp = evidence ->
                evidence.snowflake().filter(sink -> sink.applied().reached(end)).isPresent();
        Evidence evidence = context.await(
                table,
                limit,
                "Snowflake to catch up. Run `thaw rollback` again to go on waiting",
                caughtUp.or(seen -> seen.phase() != Phase.DUAL_WRITE));
        if (evidence.phase() != Phase.DUAL_WRITE) {
            throw ThawException.refused(table + " was rolled back, and someone has since moved it to "
                    + evidence.phase() + ". See `thaw status`.");
        }
        return table + " is back in DUAL_WRITE, and Snowflake has caught up."
                + (evidence.deadLetters() == 0
                        ? ""
                        : " See `thaw dead-letters list` for " + Formats.count(evidence.deadLetters(), "dead letter")
                                + ".");
    }
}
