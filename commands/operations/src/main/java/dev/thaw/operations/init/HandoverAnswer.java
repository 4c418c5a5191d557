package dev.thaw.operations.init;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.WaitLimit;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayAnswers;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.RelayStatus;

/** {@code handover}: the operator's yes to what a table's relay asks. */
public record HandoverAnswer(Context context, Table table, String question) {
    public record Outcome(String source, String confirmed, RelayStatus relay) {}

    public static boolean isAwaited(Context context, Table table) {
        return context.evidence(table).relay().map(RelayProgress::question).isPresent();
    }

    /** @throws ThawException if the relay asks nothing */
    public static HandoverAnswer of(Context context, Table table) {
        RelayProgress relay = context.evidence(table)
                .relay()
                .orElseThrow(() -> ThawException.refused(table + " has no relay. Leave it out with --table."));
        String question = relay.question();
        if (question == null) {
            throw ThawException.refused(
                    table + " has nothing to confirm. " + RelayStatus.of(relay).text());
        }
        return new HandoverAnswer(context, table, question);
    }

    /** Returns once the relay has taken the answer, or has found that the facts have changed. */
    public Outcome give(WaitLimit wait) {
        ProgressStore store = context.migration().progress(table);
        store.post(
                RelayAnswers.ENTRY,
                store.getSettled(RelayAnswers.ENTRY).orElse(RelayAnswers.NONE).plus(question));
        Evidence after = context.await(
                table,
                wait,
                "the relay to take the answer",
                seen -> seen.relay()
                        .filter(relay -> !question.equals(relay.question()))
                        .isPresent());
        return new Outcome(
                table.toString(), question, RelayStatus.of(after.relay().orElseThrow()));
    }
}
