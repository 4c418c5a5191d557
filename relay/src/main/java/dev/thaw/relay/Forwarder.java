package dev.thaw.relay;

import dev.thaw.liveness.Lease;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TruncationGuard;
import dev.thaw.runtime.role.Role;
import java.util.function.LongSupplier;

/**
 * Seals {@code dual} at the first cutover, and from then on moves whatever reaches it to {@code main}, exactly once. So
 * a producer that never flips still works.
 */
public record Forwarder(Migration migration) implements Role {
    @Override
    public void run(Lease lease, TableControl control) {
        Table table = control.table();
        ProgressStore store = migration.progress(table);
        LongSupplier lastCutover =
                () -> migration.controlLog().recent(table.target()).lastCutover();
        try (FencedWriter writer = migration.fence(table, RoleName.FORWARDER);
                TopicReader dual = migration.broker().reader()) {
            TruncationGuard guard = new TruncationGuard(migration.broker(), store, RoleName.FORWARDER);
            new ForwardLoop(migration.topics(table), table.partitions(), dual, writer, store, guard, migration.clock())
                    .run(lease, lastCutover);
        }
    }
}
