package dev.thaw.operations.complete;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.Suites;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.verify.Verification;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.reconcile.gate.Staleness;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Proves that a table's migration may end, and ends it. */
record Completion(Context context, Table table, TableControl control, Suites suites, Ending.Quiet quiet) {
    /** Long enough for a checkpoint that was asked for. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(10);

    /**
     * Nothing ships or holds a change in Snowflake afterwards. So the table must be the same there from before the last
     * checkpoint, which drains it, until the transition.
     *
     * @return whether it was still the same after the transition
     */
    boolean complete(WaitLimit wait) {
        List<String> evidence = new ArrayList<>();
        boolean mirrored = !control.authority().hasProducers();
        try (Snowflake snowflake = context.snowflake("complete")) {
            Catalog catalog = new Catalog(snowflake, table.source());
            if (mirrored) {
                requireOwnRows(catalog);
                evidence.add(awaitsQuiet() ? requireQuiet() : "The operator declared that its writers had stopped.");
                requireNoPolicy(snowflake);
            }
            Supplier<Optional<String>> state = () -> catalog.findFacts()
                    .map(facts -> facts.createdOn() + " " + rowsToken(snowflake, facts) + " " + catalog.ddlTimes());
            Optional<String> drained = state.get();
            evidence.addAll(prove(wait));
            if (mirrored) {
                // A table with producers has passed them at its cutover, and Snowflake has fallen behind since.
                evidence.addAll(suites.pass());
            }
            if (!state.get().equals(drained)) {
                throw refusal(List.of("It was written or altered in Snowflake during the comparison."
                        + " Stop that writer, and run `thaw complete` again."));
            }
            context.controlLog().transition(control, Phase.COMPLETE, evidence, null);
            return state.get().equals(drained);
        }
    }

    /** Differs after any change of the rows. Where Snowflake promises no token for that, it takes a scan. */
    private String rowsToken(Snowflake snowflake, SourceFacts facts) {
        return facts.hasChangeToken()
                ? new Catalog(snowflake, table.source()).changeToken()
                : new SourceTable(snowflake, table)
                        .fingerprints(snowflake.now(), Slice.of(Minutes.ALL), new Grouping.ByKey(1))
                        .toString();
    }

    /** However equal a view's copy is now, nothing in ClickHouse would keep it so. */
    private void requireOwnRows(Catalog catalog) {
        catalog.findFacts()
                .map(SourceFacts::kind)
                .filter(SourceFacts.Kind::isDerived)
                .ifPresent(kind -> {
                    throw refusal(List.of("It is " + kind.withArticle() + ", and its copy in " + table.target()
                            + " would never again follow the tables under it. " + Staleness.CURE));
                });
    }

    /** A mirror has no cutover, so this is the last look for a policy that was set during the migration. */
    private void requireNoPolicy(Snowflake snowflake) {
        PolicyAuditor auditor = context.policyAuditor(table);
        List<PolicyAudit.Policy> found = auditor.renew(snowflake).unexempted(auditor.rules(), table);
        if (!found.isEmpty()) {
            throw refusal(found.stream().map(PolicyAudit.Policy::problem).toList());
        }
    }

    private boolean awaitsQuiet() {
        return !control.authority().hasProducers() && quiet == Ending.Quiet.OBSERVED;
    }

    private String requireQuiet() {
        Gate.Condition found = quiet(context.watch(
                table, context.whileWorking(SHORT_WAIT), seen -> quiet(seen).met()));
        if (!found.met()) {
            throw refusal(
                    List.of(
                            found.detail()
                                    + " That time is `gate.quietFor`. If you know that every writer has stopped, pass --writers-stopped."));
        }
        return found.detail();
    }

    private Gate.Condition quiet(Evidence evidence) {
        return context.gate(evidence).condition(Gate.Name.QUIET);
    }

    /** Rows that could not be compared do not stand in the way once the operator has settled the dead letter that says so. */
    private List<String> prove(WaitLimit wait) {
        context.say("Comparing every row of " + table + ".");
        Verification verification = Verification.of(context, table, wait);
        Evidence evidence = context.evidence(table);
        List<String> unresolved = new ArrayList<>(evidence.blockingTroubles());
        if (verification.foundDifferences()) {
            unresolved.add(verification.summary() + " Run `thaw verify`, then `thaw repair`.");
        }
        List<Gate.Name> conditions =
                awaitsQuiet() ? List.of(Gate.Name.DEAD_LETTERS, Gate.Name.QUIET) : List.of(Gate.Name.DEAD_LETTERS);
        conditions.stream()
                .map(context.gate(evidence)::condition)
                .filter(condition -> !condition.met())
                .forEach(condition -> unresolved.add(condition.detail()));
        if (!unresolved.isEmpty()) {
            if (verification.unchecked() != null) {
                unresolved.add(verification.evidence());
            }
            throw refusal(unresolved);
        }
        return List.of(verification.evidence(), "No dead letter is unresolved.");
    }

    private ThawException refusal(List<String> reasons) {
        return ThawException.refused(table + " cannot be completed yet:\n  - " + String.join("\n  - ", reasons));
    }
}
