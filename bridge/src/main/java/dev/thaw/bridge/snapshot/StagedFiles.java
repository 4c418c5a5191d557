package dev.thaw.bridge.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.insert.Bucket;
import dev.thaw.clickhouse.insert.InsertRecovery;
import dev.thaw.clickhouse.insert.StagedLoad;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.SnapshotPlan;

/** @param environment has the keys to the stage's bucket */
public record StagedFiles(ClickHouse server, Table table, Environment environment) implements SplitLoader.Files {

    @Override
    public InsertRecovery.Rows file(SnapshotPlan plan, int split) {
        return new StagedLoad(
                server,
                table,
                Bucket.of(environment, requireNonNull(plan.unload()).url()),
                plan,
                split);
    }

    @Override
    public boolean isOver(InsertAttempt attempt) {
        return StagedLoad.isOver(server, table, attempt);
    }
}
