package dev.thaw.runtime.role;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.Standby;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Writes an instance's {@link Standby}, and a table's own health when that changes. A write that fails is repeated at the next beat. */
final class StandbyWriter {
    private final Duty duty;
    private final Map<TargetName, Sent<Health>> posted = new ConcurrentHashMap<>();
    private volatile Vouched vouched = new Vouched(Map.of(), Instant.EPOCH);
    private @Nullable Sent<Standby.Roster> roster;

    /** What the last beat vouched for. It moves on only with a roster that Kafka has. */
    private volatile Instant unchangedAt = Instant.EPOCH;

    private record Vouched(Map<String, Standby.Vouch> tables, Instant at) {}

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

    StandbyWriter(Duty duty) {
        this.duty = duty;
    }

    /** A table that has changed keeps the time until which it had not. */
    void vouch(Lookout.Outlook latest) {
        Vouched old = vouched;
        Map<String, Standby.Vouch> tables = new HashMap<>(old.tables);
        tables.replaceAll(
                (target, vouch) -> new Standby.Vouch(vouch.number(), requireNonNullElse(vouch.until(), old.at)));
        latest.unchanged().forEach((target, number) -> tables.put(target, new Standby.Vouch(number, null)));
        vouched = new Vouched(tables, latest.unchangedAt());
    }

    /** Another instance may write the table's health now. */
    void forget(TargetName target) {
        posted.remove(target);
    }

    Standby.Beat beat(boolean stopped, Optional<String> problem) {
        return new Standby.Beat(duty.now(), stopped, problem.orElse(null), unchangedAt);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost heartbeat shows as silence.
    synchronized void write(
            Map<TargetName, Map.Entry<Table, Health>> tables, boolean stopped, Optional<String> problem) {

        tables.forEach((target, table) -> {
            Sent<Health> last = posted.get(target);
            if (last == null
                    || last.hasFailed()
                    || !Objects.equals(last.value.problem(), table.getValue().problem())) {
                posted.put(target, new Sent<>(table.getValue(), duty.post(table.getKey(), table.getValue())));
            }
        });
        Vouched seen = vouched;
        Standby.Roster now = new Standby.Roster(
                tables.keySet().stream().map(TargetName::toString).collect(toSet()), seen.tables);
        if (roster == null || roster.hasFailed() || !roster.value.equals(now)) {
            roster = new Sent<>(now, send(now));
        }
        if (Waiting.until(Duration.ofMillis(200), roster::isStored)) {
            unchangedAt = seen.at;
        }
        send(beat(stopped, problem));
    }

    private Future<RecordMetadata> send(Object value) {
        return duty.migration()
                .broker()
                .send(Standby.record(duty.migration().name(), duty.name(), Duty.INSTANCE, value));
    }
}
