package dev.thaw.operations.verify;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.ForeignTable;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.operations.Context;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.ForeignComparison;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** {@code verify --against}. It needs neither {@code init} nor a running Thaw. */
public final class ForeignVerification {
    private ForeignVerification() {}

    /** @param ignored the names of columns on either side */
    public static Verification of(Context context, TableConfig config, TargetName other, List<String> ignored) {
        try (ClickHouse clickhouse = context.clickhouse("verify");
                Snowflake snowflake = context.snowflake("verify")) {
            Catalog catalog = new Catalog(snowflake, config.source());
            Table source = new Definition(config, catalog.columns()).draft();
            ForeignTable foreign = new ForeignTable(clickhouse, source, other, ignored);
            if (!foreign.uncomparedColumns().isEmpty()) {
                context.say("Not compared: " + String.join(", ", foreign.uncomparedColumns()) + " of " + other + ".");
            }
            Instant time = snowflake.now();
            ForeignComparison comparison =
                    new ForeignComparison(new SourceTable(snowflake, foreign.table()), foreign, time);
            Supplier<Findings> run =
                    () -> comparison.run(Math.max(catalog.facts().rows(), foreign.count()));
            // Only the control log knows whether a skipped column may have got another name.
            TableControl control = source.skipped().isEmpty()
                    ? null
                    : context.controlLog().tables(Duration.ZERO).get(config.target());
            Findings findings;
            try {
                findings = control == null || !control.authority().underWay()
                        ? run.get()
                        : context.skipGuard(snowflake, control).read(run);
            } catch (ThawException e) {
                throw Verification.asInconclusive(source, e);
            }
            if (comparison.hasStoppedEarly()) {
                context.say("The comparison stopped after " + Formats.count(findings.total(), "difference")
                        + ". There may be more.");
            }
            return Verification.of(foreign.table(), findings, findings.rows(), time);
        }
    }
}
