package dev.thaw.operations.init;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Drift;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.Definitions.Draft;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.ruling.SchemaGrace;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the bridge. When that stops at a change of the columns in Snowflake, this alters the target and the definition to match. */
public record SchemaFollower(Context context, Role bridge) implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaFollower.class);

    @Override
    public void run(Lease lease, TableControl control) {
        if (isBlocked(control) && follow(control)) {
            lease.worked();
            return;
        }
        try {
            bridge.run(lease, control);
        } catch (RuntimeException e) {
            if (Failures.explain(e).kind() == ThawException.Kind.UNAVAILABLE || !follow(control)) {
                throw e;
            }
        }
    }

    @Override
    public void close() {
        bridge.close();
    }

    private ProgressStore store(TableControl control) {
        return context.migration().progress(control.table());
    }

    private boolean isBlocked(TableControl control) {
        return store(control).get(SchemaGrace.BLOCKED).orElse(-1) == control.definitionNumber();
    }

    /** Returns false if there is no change to follow. Throws if it takes the operator. */
    private boolean follow(TableControl control) {
        Table table = control.table();
        if (context.control(table).definitionNumber() != control.definitionNumber()) {
            return true;
        }
        try (Snowflake snowflake = context.snowflake("bridge")) {
            Catalog catalog = new Catalog(snowflake, table.source());
            List<CatalogColumn> columns =
                    catalog.findFacts().filter(facts -> counts(control, facts)).isPresent() ? catalog.columns() : null;
            Optional<String> change = columns == null ? Optional.empty() : new Drift(table, columns).change();
            if (columns == null || change.isEmpty()) {
                if (isBlocked(control)) {
                    store(control).post(SchemaGrace.BLOCKED, -1);
                }
                return false;
            }
            // From here on, a record that does not fit waits for the outcome.
            store(control).post(SchemaGrace.BLOCKED, control.definitionNumber());
            alter(control, snowflake, columns);
            LOG.info("{}: followed Snowflake, where {}", table, change.get());
            return true;
        }
    }

    /** After the cutover, a table that has taken the source's name has no say. */
    private boolean counts(TableControl control, SourceFacts facts) {
        Checkpoint last = store(control)
                .get(ProgressStore.BRIDGE)
                .map(BridgeProgress::checkpoint)
                .orElse(null);
        return !control.authority().holdsSnowflakeChanges()
                || last == null
                || last.offset().tableCreated().equals(facts.createdOn());
    }

    private void alter(TableControl control, Snowflake snowflake, List<CatalogColumn> columns) {
        context.requireNoRebuild(control.table());
        context.skipGuard(snowflake, control).require();
        try (ClickHouse clickhouse = context.clickhouse("bridge")) {
            Draft draft = new Definitions(context.config(), snowflake, clickhouse, context.progress())
                    .follow(control, columns);
            Table table = draft.table();
            if (!draft.addedColumns().isEmpty()) {
                // A policy that this role cannot see is left to the gate.
                PolicyAuditor auditor = context.policyAuditor(table);
                List<String> problems =
                        new ArrayList<>(auditor.renew(snowflake).unexempted(auditor.rules(), table).stream()
                                .map(PolicyAudit.Policy::problem)
                                .toList());
                problems.addAll(
                        JsonFidelity.problems(snowflake, table, context.config().table(table), draft.addedColumns()));
                Setup.refuseIfAny(table, problems);
            }
            TargetSteps steps = TargetSteps.plan(clickhouse, draft, control.phase(), UnfitTarget.REFUSE);
            if (steps.makesTable()) {
                throw ThawException.refused(table.target() + " is gone from ClickHouse. Run `thaw init`.");
            }
            Defined next = Registration.next(context, control, draft, Cause.ALTERED);
            steps.apply();
            context.controlLog().redefine(next);
        }
    }
}
