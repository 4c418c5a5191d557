package dev.thaw.cutover;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.log.Positions;
import dev.thaw.core.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** {@code rollback}: back to dual-write. The Snowflake sink goes on from where it stopped, and producers do nothing. */
public final class Rollback {
    private Rollback() {}

    /** Flips every table first, and then waits until Snowflake has all that was written by then. */
    public static List<String> run(Context context, List<Table> tables, Instant deadline) {
        List<TableControl> affected = tables.stream()
                .map(context::control)
                .filter(control ->
                        control.lastCutover() >= 0 && !control.phase().isOver())
                .toList();
        if (affected.isEmpty()) {
            throw ThawException.refused("There is nothing to roll back: "
                    + tables.stream()
                            .map(table ->
                                    table + " is in " + context.control(table).phase())
                            .collect(joining(", "))
                    + ".");
        }
        for (TableControl control : affected) {
            if (control.phase() == Phase.CUT_OVER) {
                context.migration().controlLog().transition(control, Phase.DUAL_WRITE, List.of(), null);
            }
        }
        return affected.stream()
                .map(control -> catchUp(context, control.table(), deadline))
                .toList();
    }

    private static String catchUp(Context context, Table table, Instant deadline) {
        context.progress().accept(table + " is in DUAL_WRITE. Waiting for Snowflake to catch up.");
        Positions end = Verification.logEnd(context, table, deadline);
        Predicate<Evidence> caughtUp = evidence ->
                evidence.snowflake().filter(sink -> sink.applied().reached(end)).isPresent();
        Evidence evidence = context.await(
                table,
                deadline,
                "Snowflake to catch up. Run `thaw rollback` again to go on waiting",
                caughtUp.or(seen -> seen.control().phase() != Phase.DUAL_WRITE));
        if (evidence.control().phase() != Phase.DUAL_WRITE) {
            throw ThawException.refused(table + " was rolled back, and someone has since moved it to "
                    + evidence.control().phase() + ". See `thaw status`.");
        }
        return table + " is back in DUAL_WRITE, and Snowflake has caught up.";
    }
}
