package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.Heartbeat;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Writes an instance's {@link Heartbeat}, and a table's own health when there is news of it. A write that fails is repeated at the next
 * beat. One thread writes, and the probe's thread says what it has seen.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A lost heartbeat shows as silence.
final class HeartbeatWriter {
    /** By when a table's health is sure to be in a survey, and how far the time of its last step may fall behind. */
    private static final Duration SETTLED = Duration.ofSeconds(5);

    private final Migration migration;
    private final RoleName role;
    private final String instance = UUID.randomUUID().toString().substring(0, 8);
    private final Map<TargetName, Sent<Health>> posted = new ConcurrentHashMap<>();
    private volatile Seen seen = new Seen(Map.of(), Instant.EPOCH);
    private @Nullable Sent<Heartbeat.Roster> roster;

    /** What the last beat said. It moves on only with a roster that Kafka has. */
    private Instant unchangedAt = Instant.EPOCH;

    private record Seen(Map<String, Heartbeat.Unchanged> tables, Instant at) {}

    private record Sent<T>(T value, Future<RecordMetadata> acknowledged) {
        boolean isStored() {
            try {
                return acknowledged.isDone() && Waiting.result(acknowledged) != null;
            } catch (KafkaException e) {
                return false;
            }
        }

        boolean hasFailed() {
            return acknowledged.isDone() && !isStored();
        }
    }

    HeartbeatWriter(Migration migration, RoleName role) {
        this.migration = migration;
        this.role = role;
    }

    String instance() {
        return instance;
    }

    /** Takes in whose evidence the probe has seen to hold. A table that has changed keeps the time until which it had not. */
    void note(Map<TargetName, Long> unchanged, Instant at) {
        Seen old = seen;
        Map<String, Heartbeat.Unchanged> tables = new HashMap<>(old.tables);
        tables.replaceAll(
                (target, last) -> new Heartbeat.Unchanged(last.number(), requireNonNullElse(last.until(), old.at)));
        unchanged.forEach((target, number) -> tables.put(target.toString(), new Heartbeat.Unchanged(number, null)));
        seen = new Seen(tables, at);
    }

    /** A former instance may have written a table's health after this one did. The next beat then writes it again. */
    void reclaim(Survey survey) {
        Instant settled = migration.clock().instant().minus(SETTLED);
        posted.entrySet().removeIf(last -> {
            TableControl control = survey.tables().get(last.getKey());
            return control != null
                    && last.getValue().value.at().isBefore(settled)
                    && survey.covers(control)
                    && survey.progress(control.table())
                            .get(ProgressStore.health(role))
                            .filter(stored -> stored.instance().equals(instance))
                            .isEmpty();
        });
    }

    /** Leaves a health that counts by itself for a few seconds, until the next instance writes its own. */
    void handOver(Table table) {
        Sent<Health> last = posted.remove(table.target());
        if (last != null) {
            post(
                    table,
                    new Health(
                            instance, migration.clock().instant(), last.value.workedAt(), false, last.value.problem()));
        }
    }

    void write(Map<Table, Health> tables, Optional<String> problem) {
        tables.forEach((table, health) -> {
            if (isNews(health, posted.get(table.target()))) {
                posted.put(table.target(), new Sent<>(health, post(table, health)));
            }
        });
        Seen latest = seen;
        Heartbeat.Roster now = new Heartbeat.Roster(
                tables.keySet().stream().map(table -> table.target().toString()).collect(toSet()), latest.tables);
        if (roster == null || roster.hasFailed() || !roster.value.equals(now)) {
            roster = new Sent<>(now, send(now));
        }
        if (Waiting.until(Duration.ofMillis(200), roster::isStored)) {
            unchangedAt = latest.at;
        }
        send(new Heartbeat.Beat(migration.clock().instant(), false, problem.orElse(null), unchangedAt));
    }

    private static boolean isNews(Health health, @Nullable Sent<Health> last) {
        return last == null
                || last.hasFailed()
                || !Objects.equals(last.value.problem(), health.problem())
                || health.workedAt().isAfter(last.value.workedAt().plus(SETTLED));
    }

    void writeStopped() {
        if (roster != null) {
            send(new Heartbeat.Beat(migration.clock().instant(), true, null, unchangedAt));
        }
        posted.clear();
    }

    private Future<RecordMetadata> post(Table table, Health health) {
        return migration.broker().send(migration.progress(table).record(ProgressStore.health(role), health));
    }

    private Future<RecordMetadata> send(Object value) {
        return migration.broker().send(Heartbeat.record(migration.name(), role, instance, value));
    }
}
