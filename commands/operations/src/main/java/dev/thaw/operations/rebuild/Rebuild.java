package dev.thaw.operations.rebuild;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.ReadersView;
import dev.thaw.clickhouse.schema.ShadowTable;
import dev.thaw.clickhouse.schema.TargetAlterations;
import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.RolePause;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.deadletter.DeadLetters;
import dev.thaw.operations.verify.Verification;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.protocol.progress.RebuildProgress.Exchange;
import dev.thaw.protocol.progress.RebuildProgress.Stage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code rebuild}. A run that is killed leaves the old table or the new one in place. The next run settles that, and starts any copy
 * from the beginning.
 *
 * @param listener is told the progress every second
 */
public record Rebuild(Context context, Supplier<WaitLimit> waits, Consumer<RebuildProgress> listener) {
    /**
     * @param rebuilt false if the table was as the config has it already
     * @param verification null unless the warehouses were compared afterwards
     * @param leftBehind what still has the values of a skipped column
     */
    public record Outcome(
            String source,
            boolean rebuilt,
            List<String> notes,
            @Nullable Verification verification,
            List<Hazard> leftBehind) {}

    public Outcome run(Table table) {
        List<String> notes = new ArrayList<>();
        boolean rebuilt;
        try (ClickHouse clickhouse = context.clickhouse("rebuild");
                RolePause pause = new RolePause(context, table)) {
            rebuilt = settle(clickhouse, pause, notes);
            ShadowTable.leftOver(clickhouse, table.target()).forEach(ShadowTable::drop);
            TableControl control = context.control(table);
            if (!rebuilt && control.isReleased()) {
                return new Outcome(
                        table.toString(),
                        false,
                        List.of(table.target() + " is released, so change it in ClickHouse as you would any table."),
                        null,
                        List.of());
            }
            RebuildPlan plan = RebuildPlan.of(context, clickhouse, control);
            if (!plan.draft().table().equals(control.table())) {
                replace(clickhouse, plan, pause, notes);
                rebuilt = true;
            }
            TargetAlterations.of(plan.ddl(), Optional::of).forEach(clickhouse::execute);
            ReadersView view = new ReadersView(clickhouse, plan.draft().table());
            if (!view.isNameTaken()) {
                view.statement(plan.draft().design(), ReadersView.State.OPEN).ifPresent(clickhouse::execute);
            }
        }
        TableControl now = context.control(table);
        if (rebuilt) {
            freeDeadLetters(now, notes);
        } else {
            notes.add(table.target() + " has the shape that the config gives it already.");
        }
        return new Outcome(
                table.toString(),
                rebuilt,
                notes,
                rebuilt && now.authority().underWay() ? Verification.of(context, now.table(), waits.get()) : null,
                new SkippedValues(context, now).erase(waits.get()));
    }

    private void replace(ClickHouse clickhouse, RebuildPlan plan, RolePause pause, List<String> notes) {
        ShadowTable shadow = ShadowTable.next(clickhouse, plan.control().target());
        try {
            long rows = new TableSwitch(context, plan, pause, waits).run(shadow, listener);
            notes.add(plan.control().target() + " is rebuilt, with " + Formats.count(rows, "row")
                    + ", all equal to the old table's.");
        } catch (RuntimeException e) {
            boolean mayBeExchanged = pause.progress().exchange() != null;
            try {
                settle(clickhouse, pause, notes);
                if (!mayBeExchanged) {
                    shadow.drop();
                }
            } catch (RuntimeException again) {
                e.addSuppressed(again);
            }
            throw e;
        }
        settle(clickhouse, pause, notes);
    }

    /** Ends the stored stage, so that the roles go on. Returns whether it put a new table in place. */
    private boolean settle(ClickHouse clickhouse, RolePause pause, List<String> notes) {
        Exchange exchange = pause.progress().exchange();
        boolean exchanged = exchange != null
                && new ShadowTable(clickhouse, exchange.defined().target(), exchange.shadow())
                        .settle(
                                exchange.shadowId(),
                                kept -> notes.add(
                                        "The old table is kept as " + kept + ". Drop it when you no longer need it."));
        if (exchange != null
                && exchanged
                && !context.control(exchange.defined().table()).definitions().contains(exchange.defined())) {
            context.controlLog().redefine(exchange.defined());
        }
        if (pause.progress().stage() != Stage.OVER) {
            pause.enter(Stage.OVER, null);
        }
        return exchanged;
    }

    /** Retries what was set aside for a value that did not fit. */
    private void freeDeadLetters(TableControl control, List<String> notes) {
        Set<Long> ids = new HashSet<>();
        new DeadLetters(context, control.table(), Set.of()).visit(letter -> {
            if (letter.hold() == null && letter.reason().contains(" does not fit ")) {
                ids.add(letter.id());
            }
        });
        if (!ids.isEmpty()) {
            DeadLetters.Retried retried = new DeadLetters(context, control.table(), ids).retry(counts -> {});
            notes.add("Retried " + Formats.number(retried.retried()) + " of " + Formats.count(ids.size(), "dead letter")
                    + " with a value that did not fit."
                    + (retried.failures().isEmpty() ? "" : " `thaw dead-letters retry` says why the others stay."));
        }
    }
}
