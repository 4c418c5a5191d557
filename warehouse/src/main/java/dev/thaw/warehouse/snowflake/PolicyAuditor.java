package dev.thaw.warehouse.snowflake;

import dev.thaw.core.Migration;
import dev.thaw.core.config.Config;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.PolicyAudit;
import dev.thaw.core.state.PolicyAudit.Outcome;
import dev.thaw.core.table.Table;
import java.util.List;
import java.util.function.Supplier;

/** Examines the policies on a table, and keeps the outcome in the table's state topic. */
public record PolicyAuditor(Migration migration, Config config, Table table) {

    /**
     * What must close the gate, each with its next step. Cheap enough for a loop, since it asks Snowflake only while
     * nothing is recorded.
     *
     * @param newSession opens a session, which this closes
     */
    public List<String> problems(Supplier<Snowflake> newSession) {
        Board board = migration.board(table);
        return board.get(PolicyAudit.ENTRY)
                .or(() -> board.getSettled(PolicyAudit.ENTRY))
                .orElseGet(() -> {
                    try (Snowflake session = newSession.get()) {
                        return renew(session);
                    }
                })
                .problems(config, table);
    }

    /** Examines a table that has been set up, and records the outcome. */
    public PolicyAudit renew(Snowflake session) {
        PolicyAudit audit = examineAgain(session);
        migration.post(table, PolicyAudit.ENTRY, audit);
        return audit;
    }

    /** Examines a table that has been set up, in the light of what is recorded. Changes nothing. */
    public PolicyAudit examineAgain(Snowflake session) {
        PolicyAudit audit = examine(session);
        return audit.outcome() == Outcome.SEEN
                ? audit
                : migration
                        .board(table)
                        .getSettled(PolicyAudit.ENTRY)
                        .map(audit::after)
                        .orElse(audit);
    }

    /** What the session's role finds by itself. Needs no topic, and changes nothing. */
    public PolicyAudit examine(Snowflake session) {
        String role = session.one("SELECT CURRENT_ROLE()", row -> String.valueOf(row.getString(1)));
        boolean seesAll = new AccountPrivileges(session).holdsAll(role, PolicyAudit.PRIVILEGES);
        Outcome otherwise = config.policyCheck() == Config.PolicyCheck.WAIVED ? Outcome.WAIVED : Outcome.UNKNOWN;
        PolicyFinder finder = new PolicyFinder(session, table.source());
        return new PolicyAudit(
                seesAll ? Outcome.SEEN : otherwise,
                role,
                session.now(),
                table.columns().size(),
                seesAll ? finder.findAll() : finder.findVisible(),
                List.of());
    }
}
