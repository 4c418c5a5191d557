package dev.thaw.operations.verify;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.WaitLimit;
import dev.thaw.reconcile.gate.Evidence;
import java.time.Instant;

/** {@code repair}: asks the bridge to ship again what differs, and then compares once more. */
public final class Repairs {
    private Repairs() {}

    public record Outcome(long shipped, Verification after) {}

    public static Outcome repair(Context context, Table table, WaitLimit wait) {
        Evidence before = context.evidence(table);
        if (!before.authority().underWay()) {
            throw ThawException.refused(table + " is in " + before.phase() + ", so the bridge no longer serves it.");
        }
        // The bridge repairs at its last checkpoint, so that must have the latest of the rows that were lost.
        Verification.awaitCheckpoint(context, table, wait, Instant.EPOCH, Verification.logEnd(context, table, wait));
        long request = context.controlLog().requestRepair(table.target());
        Evidence after = context.await(
                table,
                wait,
                "the bridge, which still has the request to repair",
                evidence -> evidence.bridge().repaired() >= request);
        return new Outcome(
                after.bridge().shippedRows() - before.bridge().shippedRows(), Verification.of(context, table, wait));
    }
}
