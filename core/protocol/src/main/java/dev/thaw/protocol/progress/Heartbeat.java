package dev.thaw.protocol.progress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.kafka.CompactedTopic;
import dev.thaw.protocol.kafka.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Covers all tables of one instance of a role, so that an idle table needs no record of its own. It is in the verdicts topic, as a beat
 * and a roster that is written only when it changes.
 */
public record Heartbeat(Beat beat, Roster roster) {
    private static final Duration RECENT = Duration.ofMillis(190);

    /**
     * @param problem why the instance cannot tell which tables have work
     * @param unchangedAt when it last saw the roster's tables unchanged: on Snowflake's clock for the bridge, and else on its own
     */
    public record Beat(
            Instant at, boolean stopped, @Nullable String problem, Instant unchangedAt) {
        public Health extend(Health own) {
            return new Health(own.instance(), at, own.workedAt(), stopped, own.problem(), true).orProblem(problem);
        }
    }

    /**
     * @param tables the targets that the instance has the lease on
     * @param unchanged for each whose stored evidence has been seen to hold
     */
    public record Roster(Set<String> tables, Map<String, Unchanged> unchanged) {}

    /**
     * @param number tells the evidence from earlier and later evidence
     * @param until null while it still holds, and the beat has the time
     */
    public record Unchanged(
            long number,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Instant until) {}

    /** Of the instance that last wrote this health, if it still answers for the table. */
    public static Optional<Heartbeat> of(CompactedTopic verdicts, RoleName role, Health health, TargetName target) {
        if (!health.hasHeartbeat()) {
            return Optional.empty();
        }
        // In this order, since a roster is written before the beat that relies on it.
        Optional<Beat> beat = verdicts.get(key(role, health.instance(), "beat"), Beat.class, RECENT);
        return beat.flatMap(found -> verdicts.get(key(role, health.instance(), "roster"), Roster.class, RECENT)
                .filter(roster -> roster.tables.contains(target.toString()))
                .map(roster -> new Heartbeat(found, roster)));
    }

    /** @param value a beat or a roster */
    public static ProducerRecord<byte[], byte[]> record(
            String migration, RoleName role, String instance, Object value) {
        return new ProducerRecord<>(
                Topics.verdicts(migration),
                0,
                key(role, instance, value instanceof Beat ? "beat" : "roster").getBytes(UTF_8),
                VersionedJson.write(value));
    }

    /** No target has such a name, since each has a dot in it. */
    private static String key(RoleName role, String instance, String part) {
        return role + " " + instance + " " + part;
    }

    /** Until when the evidence with this number is known to have held. */
    public Optional<Instant> heldUntil(TargetName target, long number) {
        return Optional.ofNullable(roster.unchanged.get(target.toString()))
                .filter(seen -> seen.number == number)
                .map(seen -> requireNonNullElse(seen.until, beat.unchangedAt));
    }

    /** The same checkpoint at a later time, if Snowflake's table has not changed since. */
    public Optional<Checkpoint> extend(TargetName target, @Nullable Checkpoint checkpoint) {
        return Optional.ofNullable(checkpoint)
                .flatMap(last -> heldUntil(target, last.number())
                        .filter(last.time()::isBefore)
                        .map(last::standingUntil));
    }
}
