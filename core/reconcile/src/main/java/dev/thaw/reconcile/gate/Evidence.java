package dev.thaw.reconcile.gate;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.Authority;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Holds;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ForwarderProgress;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.progress.TargetWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that the gate and {@code status} go by. Whatever is absent is unknown.
 *
 * @param starts when each role last started, or took the table over
 * @param held every change that was held after a cutover, resolved or not
 * @param fault why nothing else can be trusted, such as a topic that was created again
 */
public record Evidence(
        Instant now,
        TableControl control,
        Progress progress,
        Ledger ledger,
        Map<RoleName, Health> health,
        Map<RoleName, Instant> starts,
        Optional<TargetWatch> target,
        Optional<Hazards> hazards,
        Optional<Staleness> staleness,
        List<HeldChanges> held,
        Optional<String> fault) {

    /** The roles that learn of a change in either warehouse. */
    static final List<RoleName> WATCHERS = List.of(RoleName.BRIDGE, RoleName.SINK_CLICKHOUSE, RoleName.PARITY_MONITOR);

    /** How far each role has come. */
    public record Progress(
            BridgeProgress bridge,
            Optional<ClickHouseProgress> clickhouse,
            Optional<SnowflakeProgress> snowflake,
            Optional<ForwarderProgress> forwarder,
            Optional<RelayProgress> relay,
            Optional<RebuildProgress> rebuild) {
        public static Progress of(BridgeProgress bridge) {
            return new Progress(
                    bridge, Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
        }
    }

    public static Evidence gather(Migration migration, TargetName target) {
        TableControl control = migration.controlLog().current(target);
        if (control.isCleaned()) {
            return none(migration, control, Optional.empty());
        }
        try {
            migration.requireSameTopics(control);
        } catch (ThawException e) {
            return none(migration, control, Optional.of(e.getMessage()));
        }
        return new EvidenceReader(migration, control, migration.progress(control.table())).read();
    }

    /** The same with no request of its own, where the survey has the table. */
    public static Evidence gather(Survey survey, TargetName target) {
        TableControl control = survey.tables().get(target);
        String fault = survey.faults().get(target);
        if (control != null && fault != null) {
            return none(survey.migration(), control, Optional.of(fault));
        }
        return control == null || !survey.covers(control)
                ? gather(survey.migration(), target)
                : new EvidenceReader(survey.migration(), control, survey.progress(control.table())).read();
    }

    private static Evidence none(Migration migration, TableControl control, Optional<String> fault) {
        return new Evidence(
                migration.clock().instant(),
                control,
                Progress.of(BridgeProgress.NONE),
                Ledger.EMPTY,
                Map.of(),
                Map.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                List.of(),
                fault);
    }

    /** As a process sees it that has just started these roles, and so knows that they are not down. */
    public Evidence whileStarting(Set<RoleName> roles) {
        Map<RoleName, Health> beats = new HashMap<>(health);
        roles.stream()
                .filter(role -> !isRunning(role))
                .forEach(role -> beats.put(role, new Health("", now, Instant.EPOCH, false, Health.STARTING)));
        return new Evidence(now, control, progress, ledger, beats, starts, target, hazards, staleness, held, fault);
    }

    public Table table() {
        return control.table();
    }

    public Phase phase() {
        return control.phase();
    }

    public Authority authority() {
        return control.authority();
    }

    public BridgeProgress bridge() {
        return progress.bridge;
    }

    public Optional<ClickHouseProgress> clickhouse() {
        return progress.clickhouse;
    }

    public Optional<SnowflakeProgress> snowflake() {
        return progress.snowflake;
    }

    public Optional<ForwarderProgress> forwarder() {
        return progress.forwarder;
    }

    public Optional<RelayProgress> relay() {
        return progress.relay;
    }

    /** One that is under way, or was left unfinished. */
    public Optional<RebuildProgress> rebuild() {
        return progress.rebuild.filter(found -> found.stage() != RebuildProgress.Stage.OVER);
    }

    /** A released table needs none, though a sink that still runs stores what reaches it. */
    public boolean needs(RoleName role) {
        return role.serves(control) && !control.isReleased();
    }

    /** How many writes the ClickHouse sink has stored. */
    public long storedRows() {
        return clickhouse().map(ClickHouseProgress::rows).orElse(0L);
    }

    public long forwardedRecords() {
        return forwarder().map(ForwarderProgress::records).orElse(0L);
    }

    public Holds holds() {
        return Holds.of(control, held);
    }

    /** The changes made in Snowflake after a cutover that the operator has yet to apply or dismiss. */
    public List<HeldChanges> waitingChanges() {
        Set<Long> resolved = control.resolvedDeadLetters();
        return held.stream().filter(one -> !resolved.contains(one.id())).toList();
    }

    /** The rows that those changes are known to touch. */
    public long heldChanges() {
        return waitingChanges().stream()
                .mapToLong(one -> one.hold().counts().total())
                .sum();
    }

    /** Why Snowflake can no longer vouch for the rows from before the cutover, if so. */
    public Optional<String> unchecked() {
        return holds().lastUnknown()
                .map(HeldChanges::cause)
                .or(() -> Optional.ofNullable(ledger.proof()).map(Ledger.Proof::unchecked));
    }

    /** Risks that are allowed, and so close no gate. */
    public List<String> remarks() {
        return hazards.map(Hazards::remarks).orElse(List.of());
    }

    /** The age of the latest reading's checkpoint. */
    public Optional<Duration> age() {
        return Optional.ofNullable(ledger.proof())
                .map(proof -> Duration.between(proof.checkpoint().time(), now));
    }

    public boolean isFresh(Duration maxLag) {
        return blindSpot().isEmpty()
                && age().filter(age -> age.compareTo(maxLag) < 0).isPresent();
    }

    /** Why a change in a warehouse might not show in this evidence, however recent that is. */
    Optional<String> blindSpot() {
        if (!authority().underWay()) {
            return Optional.empty();
        }
        return WATCHERS.stream()
                .filter(role -> trouble(role).isPresent())
                .map(role -> "The evidence is not being renewed while " + role + " does not work.")
                .findFirst()
                .or(() -> WATCHERS.stream()
                        .filter(role -> predates(role, starts.getOrDefault(role, Instant.MIN)))
                        .map(role -> "The evidence is from before " + role + " started. Wait for it to look again.")
                        .findFirst());
    }

    /** Whether any of what the role has to look at was last seen before that time. */
    private boolean predates(RoleName role, Instant start) {
        Optional<Checkpoint> read = Optional.ofNullable(ledger.proof())
                .map(Ledger.Proof::checkpoint)
                .filter(checkpoint -> checkpoint.time().isBefore(start));
        Checkpoint latest = bridge().checkpoint();
        return switch (role) {
            case BRIDGE -> read.isPresent();
            case SINK_CLICKHOUSE ->
                target.filter(seen -> seen.at().isBefore(start)).isPresent();
            default ->
                hazards.filter(seen -> seen.at().isBefore(start)).isPresent()
                        || read.filter(checkpoint -> latest != null && checkpoint.number() < latest.number())
                                .isPresent();
        };
    }

    /**
     * Parity lag, which only fresh evidence can tell. While Snowflake decides the rows, a write may have been made there right after
     * the latest reading.
     */
    public Optional<Duration> lag(Duration maxLag) {
        return age().filter(age -> isFresh(maxLag) && staleness.isEmpty())
                .map(age -> authority().side() == Authority.Side.SNOWFLAKE
                        ? Collections.max(List.of(ledger.lag(now), age))
                        : ledger.lag(now));
    }

    public long deadLetters() {
        long all = bridge().deadLetters()
                + clickhouse().map(ClickHouseProgress::deadLetters).orElse(0L)
                + snowflake().map(SnowflakeProgress::deadLetters).orElse(0L);
        return Math.max(0, all - control.resolvedDeadLetters().size());
    }

    public boolean isRunning(RoleName role) {
        Health beat = health.get(role);
        return beat != null && beat.isRunning(now);
    }

    /** Why a role that the table needs is not doing its work, if so. */
    public Optional<String> trouble(RoleName role) {
        if (!needs(role)) {
            return Optional.empty();
        }
        if (!isRunning(role)) {
            return Optional.of(role + " is not running. Start it with `thaw run`.");
        }
        return Optional.ofNullable(requireNonNull(health.get(role)).problem())
                .map(problem -> problem.equals(Health.STARTING) ? problem : role + " is waiting: " + problem);
    }

    /** The troubles that keep rows from moving. After the cutover, the Snowflake sink only stands by. */
    public List<String> blockingTroubles() {
        boolean standsBy = control.authority().side() == Authority.Side.CLICKHOUSE;
        return Stream.of(RoleName.values())
                .filter(role -> role != RoleName.PARITY_MONITOR && !(standsBy && role == RoleName.SINK_SNOWFLAKE))
                .flatMap(role -> trouble(role).stream())
                .toList();
    }

    public List<String> troubles() {
        if (fault.isPresent()) {
            return List.of(fault.get());
        }
        if (Stream.of(RoleName.values()).anyMatch(this::needs)
                && Stream.of(RoleName.values()).noneMatch(this::isRunning)) {
            return List.of("Thaw is not running. Start it with `thaw run`.");
        }
        return Stream.of(RoleName.values())
                .flatMap(role -> trouble(role).stream())
                .distinct()
                .toList();
    }
}
