package dev.thaw.runtime.role;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * One role in one process.
 *
 * @param dependency the problem of something that the role needs
 */
record Duty(Migration migration, RoleName name, Role role, Supplier<Optional<String>> dependency) {
    static final String INSTANCE = UUID.randomUUID().toString().substring(0, 8);

    Instant now() {
        return migration.clock().instant();
    }

    /** Tells the gate that the table may have gone unwatched until now. */
    Future<RecordMetadata> postStart(Table table) {
        return migration.broker().send(migration.progress(table).record(ProgressStore.started(name), now()));
    }

    Future<RecordMetadata> post(Table table, Health health) {
        return migration.broker().send(migration.progress(table).record(ProgressStore.health(name), health));
    }
}
