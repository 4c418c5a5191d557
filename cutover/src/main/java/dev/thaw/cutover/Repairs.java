package dev.thaw.cutover;

import dev.thaw.core.ThawException;
import dev.thaw.core.control.Authority;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.table.Table;

/** {@code repair}: asks the bridge to ship again what differs, and then compares once more. */
public final class Repairs {
    private Repairs() {}

    public record Outcome(long shipped, Verification after) {}

    public static Outcome repair(Context context, Table table, Wait wait) {
        Evidence before = context.evidence(table);
        if (!Authority.of(before.control()).underWay()) {
            throw ThawException.refused(
                    table + " is in " + before.control().phase() + ", so the bridge no longer serves it.");
        }
        long request = context.migration().controlLog().requestRepair(table.target());
        Evidence after = context.await(
                table,
                wait,
                "the bridge, which still has the request to repair",
                evidence -> evidence.bridge().repaired() >= request);
        return new Outcome(
                after.bridge().shippedRows() - before.bridge().shippedRows(), Verification.of(context, table, wait));
    }
}
