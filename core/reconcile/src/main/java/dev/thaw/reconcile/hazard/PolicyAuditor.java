package dev.thaw.reconcile.hazard;

import dev.thaw.model.table.PolicyRules;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.protocol.progress.PolicyAudit.Outcome;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.snowflake.AccountPrivileges;
import dev.thaw.snowflake.PolicyFinder;
import dev.thaw.snowflake.Snowflake;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Examines the policies on a table, and keeps the outcome in the table's state topic. */
public record PolicyAuditor(ProgressStore store, PolicyRules rules, Table table) {

    /**
     * What must close the gate, each with its next step. Cheap enough for a loop, since it asks Snowflake only while
     * nothing is recorded.
     *
     * @param newSession opens a session, which this closes
     */
    public List<String> problems(Supplier<Snowflake> newSession) {

        return store.get(PolicyAudit.ENTRY)
                .or(() -> store.getSettled(PolicyAudit.ENTRY))
                .orElseGet(() -> {
                    try (Snowflake session = newSession.get()) {
                        return renew(session);
                    }
                })
                .problems(rules, table);
    }

    /** Examines a table that has been set up, and records the outcome. */
    public PolicyAudit renew(Snowflake session) {
        PolicyAudit audit = examineAgain(session);
        store.post(PolicyAudit.ENTRY, audit);
        return audit;
    }

    /** Examines a table that has been set up, in the light of what is recorded. Changes nothing. */
    public PolicyAudit examineAgain(Snowflake session) {
        PolicyAudit audit = examine(session);
        return audit.outcome() == Outcome.SEEN
                ? audit
                : store.getSettled(PolicyAudit.ENTRY).map(audit::after).orElse(audit);
    }

    public List<String> problems(PolicyAudit audit) {
        return audit.problems(rules, table);
    }

    /** What the session's role finds by itself. Needs no topic, and changes nothing. */
    public PolicyAudit examine(Snowflake session) {
        return examine(session, rules, table);
    }

    public static PolicyAudit examine(Snowflake session, PolicyRules rules, Table table) {
        String role = session.role();
        boolean seesAll = new AccountPrivileges(session).holdsAll(role, PolicyAudit.PRIVILEGES);
        Outcome otherwise = rules.waived() ? Outcome.WAIVED : Outcome.UNKNOWN;
        PolicyFinder finder = new PolicyFinder(session, table.source());
        Optional<List<PolicyAudit.Policy>> all = seesAll ? finder.findAll() : Optional.empty();
        return new PolicyAudit(
                all.isPresent() ? Outcome.SEEN : otherwise,
                role,
                session.now(),
                table.columns().size(),
                Stream.concat(
                                all.orElseGet(finder::findVisible).stream(),
                                finder.findBlanking(table.skipped()).stream())
                        .toList(),
                List.of());
    }
}
