package dev.thaw.protocol.progress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.VersionedJson;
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
 * One instance's word for all tables that wait for a turn of its role, so that an idle table needs no record of its own. It is in the
 * verdicts topic, as a heartbeat and a roster that is written only when it changes.
 */
public record Standby(Beat beat, Roster roster) {
    private static final Duration RECENT = Duration.ofMillis(190);

    /**
     * @param problem why the instance cannot tell which tables have work
     * @param unchangedAt when it last saw the roster's tables unchanged: on Snowflake's clock for the bridge, and else on its own
     */
    public record Beat(
            Instant at, boolean stopped, @Nullable String problem, Instant unchangedAt) {
        public Health extend(Health own) {
            return new Health(
                    own.instance(), at, own.workedAt(), stopped, own.problem() == null ? problem : own.problem(), true);
        }
    }

    /**
     * @param tables the targets that the instance has the lease on
     * @param unchanged for each whose stored evidence has been seen to hold
     */
    public record Roster(Set<String> tables, Map<String, Vouch> unchanged) {}

    /**
     * @param number tells the evidence from earlier and later evidence
     * @param until null while it still holds, and the beat has the time
     */
    public record Vouch(
            long number,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Instant until) {}

    /** Of the instance that last wrote this health, if it still answers for the table. */
    public static Optional<Standby> of(CompactedTopic verdicts, RoleName role, Health health, TargetName target) {
        if (!health.takesTurns()) {
            return Optional.empty();
        }
        // In this order, since a roster is written before the beat that vouches for it.
        Optional<Beat> beat = verdicts.get(key(role, health.instance(), "beat"), Beat.class, RECENT);
        return beat.flatMap(found -> verdicts.get(key(role, health.instance(), "roster"), Roster.class, RECENT)
                .filter(roster -> roster.tables.contains(target.toString()))
                .map(roster -> new Standby(found, roster)));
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
    public Optional<Instant> vouchesFor(TargetName target, long number) {
        return Optional.ofNullable(roster.unchanged.get(target.toString()))
                .filter(vouch -> vouch.number == number)
                .map(vouch -> requireNonNullElse(vouch.until, beat.unchangedAt));
    }

    /** The same checkpoint at a later time, if Snowflake's table has not changed since. */
    public Optional<Checkpoint> extend(TargetName target, @Nullable Checkpoint checkpoint) {
        return Optional.ofNullable(checkpoint)
                .flatMap(last -> vouchesFor(target, last.number())
                        .filter(last.time()::isBefore)
                        .map(last::standingUntil));
    }
}
