package dev.thaw.operations.rebuild;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.clickhouse.schema.ShadowDdl;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.clickhouse.schema.TargetSchema;
import dev.thaw.core.ThawException;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Redefinition;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.Definitions;
import dev.thaw.operations.init.Definitions.Draft;
import dev.thaw.operations.init.JsonFidelity;
import dev.thaw.operations.init.Setup;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.snowflake.Snowflake;
import java.util.List;

/** A table's next definition, checked against all that a rebuild needs. Making one changes nothing but the record of its policies. */
record RebuildPlan(TableControl control, Draft draft, Redefinition change, TargetDdl ddl) {
    static RebuildPlan of(Context context, ClickHouse clickhouse, TableControl control) {
        requirePhase(control);
        Table earlier = control.table();
        context.migration().requireSameTopics(control);
        Draft draft = control.authority().underWay()
                ? fromSnowflake(context, clickhouse, control)
                : Definitions.rebuildWithoutSource(control, context.config().table(earlier));
        Redefinition change = requireNonNull(draft.change());
        change.requireRebuildable();
        new TargetTable(clickhouse, earlier).requireAsDefined();
        new TargetSchema(clickhouse, draft.table()).requirePartitionByIdentity();
        RebuildPlan plan =
                new RebuildPlan(control, draft, change, new TargetDdl(clickhouse, draft.table(), draft.design()));
        new ShadowDdl(plan.ddl, change).requireNothingLost();
        plan.requireStillValid(context.evidence(earlier));
        return plan;
    }

    private static void requirePhase(TableControl control) {
        if (control.isReleased() || control.phase() == Phase.ABORTED) {
            throw ThawException.refused("Thaw no longer writes to " + control.target()
                    + ", so change it in ClickHouse as you would any table.");
        } else if (control.table().sharding() != null) {
            throw ThawException.refused(
                    control.target()
                            + " is sharded, and no statement exchanges tables on all shards at once. Put the config back, or see docs/failures.md to start the table over.");
        } else if (control.phase() == Phase.BACKFILL) {
            throw ThawException.refused(control.table()
                    + " is in BACKFILL. Wait for that to end, or see docs/failures.md to start the table over.");
        }
    }

    private static Draft fromSnowflake(Context context, ClickHouse clickhouse, TableControl control) {
        TableConfig config = context.config().table(control.table());
        try (Snowflake snowflake = context.snowflake("rebuild")) {
            List<String> read = control.table().sourceColumns().stream()
                    .map(Column::sourceName)
                    .toList();
            // Skipping more is how the operator hides a secret that has got another name.
            if (config.skippedAmong(read).isEmpty()) {
                context.skipGuard(snowflake, control).require();
            }
            Draft draft = new Definitions(context.config(), snowflake, clickhouse, context.progress())
                    .rebuild(control, config);
            if (!draft.addedColumns().isEmpty()) {
                PolicyAuditor auditor = context.policyAuditor(draft.table());
                Setup.refuseIfAny(draft.table(), auditor.problems(auditor.renew(snowflake)));
                Setup.refuseIfAny(
                        draft.table(), JsonFidelity.problems(snowflake, draft.table(), config, draft.addedColumns()));
            }
            return draft;
        }
    }

    /** Asked again before the switch, since a copy can take hours. */
    void requireStillValid(Evidence now) {
        Table table = control.table();
        requirePhase(now.control());
        if (now.control().definitionNumber() != control.definitionNumber()) {
            throw ThawException.refused(
                    table + " got another definition meanwhile. Nothing was changed. Run `thaw rebuild` again.");
        } else if (change.next().columns().stream().anyMatch(change::changesForm)
                && now.authority().side() != control.authority().side()) {
            throw ThawException.refused(
                    table + " moved to " + now.phase() + " meanwhile. Nothing was changed. Run `thaw rebuild` again.");
        } else if (change.changesIdentity()
                && now.authority().underWay()
                && now.holds().all().stream().anyMatch(HeldChanges::isListed)) {
            throw ThawException.refused(
                    table
                            + " was changed in Snowflake after its cutover, and comparisons find those rows by the present sorting key. Run `thaw complete` first, and rebuild then.");
        }
    }

    /** Whether Snowflake has converted the column's values itself, and still decides the rows. */
    boolean isRepairedLater(Column column) {
        return change.changesForm(column) && !control.authority().holdsSnowflakeChanges();
    }
}
