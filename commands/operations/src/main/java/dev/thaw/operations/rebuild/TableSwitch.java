package dev.thaw.operations.rebuild;

import dev.thaw.clickhouse.schema.ShadowCopy;
import dev.thaw.clickhouse.schema.ShadowCopy.Mark;
import dev.thaw.clickhouse.schema.ShadowDdl;
import dev.thaw.clickhouse.schema.ShadowTable;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.operations.Context;
import dev.thaw.operations.RolePause;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.init.Registration;
import dev.thaw.operations.verify.Verification;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.protocol.progress.RebuildProgress.Exchange;
import dev.thaw.protocol.progress.RebuildProgress.Stage;
import dev.thaw.reconcile.gate.Evidence;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Fills a shadow table while the roles work, then pauses them, catches up, proves the copy, and exchanges the tables. */
record TableSwitch(Context context, RebuildPlan plan, RolePause pause, Supplier<WaitLimit> waits) {
    /** A round with no more writes than this is quick enough for the next to run with the sink paused. */
    private static final long FEW_WRITES = 100_000;

    private static final int MAX_ROUNDS = 10;

    private Table table() {
        return plan.control().table();
    }

    /** Returns how many rows were proven. The caller has to settle the exchange, whether this returns or throws. */
    long run(ShadowTable shadow, Consumer<RebuildProgress> listener) {
        Defined next = Registration.next(context, plan.control(), plan.draft(), Cause.REBUILT);
        pause.enter(Stage.COPYING, null);
        ShadowCopy copy = new ShadowCopy(
                shadow, plan.change(), new ShadowDdl(plan.ddl(), plan.change()).create(shadow), plan::isRepairedLater);
        pause.keepAlive(copy.estimate(), shadow::rows, listener);
        // Rounds find rows by their key. So a mirror that gets another key stands still for the whole copy.
        boolean inRounds = !plan.change().changesKey();
        Mark mark = mark();
        if (inRounds) {
            copy.copyAll();
            copy.copyTombstones();
            mark = catchUp(copy, mark);
        }
        // A tombstone of the bridge names a row by the old sorting key, so it must reach the old table.
        pause.pauseBridge(waits.get());
        pause.pauseSink(waits.get());
        plan.requireStillValid(context.evidence(table()));
        if (inRounds) {
            copy.catchUp(mark);
        } else {
            copy.copyAll();
        }
        long rows = copy.prove(mark);
        pause.enter(
                Stage.SWITCHING, new Exchange(next, shadow.name(), shadow.id().orElseThrow()));
        shadow.exchange();
        return rows;
    }

    /** Returns the mark from which the next round has to go on. */
    private Mark catchUp(ShadowCopy copy, Mark first) {
        Mark mark = first;
        long writes = Long.MAX_VALUE;
        for (int round = 0; round < MAX_ROUNDS && writes > FEW_WRITES; round++) {
            Mark next = mark();
            writes = copy.catchUp(mark);
            mark = next;
        }
        return mark;
    }

    private Mark mark() {
        Evidence now = context.evidence(table());
        Checkpoint checkpoint = now.bridge().checkpoint();
        if (checkpoint != null && now.authority().underWay()) {
            now = Verification.awaitClickHouse(
                    context, table(), waits.get(), Positions.start(table().partitions()), checkpoint);
        }
        return new Mark(
                now.clickhouse()
                        .orElse(ClickHouseProgress.start(table().partitions()))
                        .settled()
                        .live(),
                checkpoint == null ? 0 : checkpoint.number());
    }
}
