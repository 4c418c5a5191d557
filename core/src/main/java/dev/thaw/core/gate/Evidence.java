package dev.thaw.core.gate;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ForwarderProgress;
import dev.thaw.core.state.Health;
import dev.thaw.core.state.SnowflakeProgress;
import dev.thaw.core.table.TargetName;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that the gate and {@code status} go by. Whatever is absent is unknown.
 *
 * @param fault why nothing else can be trusted, such as a topic that was created again
 */
public record Evidence(
        Instant now,
        TableControl control,
        BridgeProgress bridge,
        Optional<ClickHouseProgress> clickhouse,
        Optional<SnowflakeProgress> snowflake,
        Optional<ForwarderProgress> forwarder,
        Ledger ledger,
        Map<RoleName, Health> health,
        Optional<String> fault) {

    public static Evidence gather(Migration migration, TargetName target) {
        TableControl control = migration.control(target);
        try {
            migration.requireSameTopics(control);
        } catch (ThawException e) {
            return new Evidence(
                    Instant.now(),
                    control,
                    BridgeProgress.NONE,
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    Ledger.EMPTY,
                    Map.of(),
                    Optional.of(e.getMessage()));
        }
        Board board = migration.board(control.table());
        Map<RoleName, Health> health = new EnumMap<>(RoleName.class);
        for (RoleName role : RoleName.values()) {
            board.get(Board.health(role)).ifPresent(beat -> health.put(role, beat));
        }
        return new Evidence(
                Instant.now(),
                control,
                board.get(Board.BRIDGE).orElse(BridgeProgress.NONE),
                board.get(Board.CLICKHOUSE),
                board.get(Board.SNOWFLAKE),
                board.get(Board.FORWARDER),
                migration.ledger(control.table()).orElse(Ledger.EMPTY),
                health,
                Optional.empty());
    }

    public long deadLetters() {
        long all = bridge.deadLetters()
                + clickhouse.map(ClickHouseProgress::deadLetters).orElse(0L);
        return Math.max(0, all - control.resolvedDeadLetters().size());
    }

    public boolean isRunning(RoleName role) {
        Health beat = health.get(role);
        return beat != null && beat.isRunning(now);
    }

    /** Why a role that the table needs is not doing its work, if so. */
    public Optional<String> trouble(RoleName role) {
        if (!role.serves(control)) {
            return Optional.empty();
        }
        if (!isRunning(role)) {
            return Optional.of(role + " is not running. Start it with `thaw run`.");
        }
        return Optional.ofNullable(requireNonNull(health.get(role)).problem())
                .map(problem -> role + " is waiting: " + problem);
    }

    public List<String> troubles() {
        if (fault.isPresent()) {
            return List.of(fault.get());
        }
        if (Stream.of(RoleName.values()).anyMatch(role -> role.serves(control))
                && Stream.of(RoleName.values()).noneMatch(this::isRunning)) {
            return List.of("Thaw is not running. Start it with `thaw run`.");
        }
        return Stream.of(RoleName.values())
                .flatMap(role -> trouble(role).stream())
                .toList();
    }
}
