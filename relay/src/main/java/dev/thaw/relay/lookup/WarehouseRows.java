package dev.thaw.relay.lookup;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Authority;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ClickHouseProgress.SinkOffsets;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.SkipGuard;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows from the warehouse that decides them, with the end of the live log on top. Until the cutover that is Snowflake, which has
 * the rows that the backfill or the bridge has yet to bring to ClickHouse.
 */
final class WarehouseRows implements CommittedRows {
    private static final Duration FOR_SINK = Duration.ofSeconds(10);

    private final Migration migration;
    private final Table table;
    private final Environment environment;
    private final LogTail tail;
    private final ProgressStore store;
    private @Nullable Snowflake snowflake;
    private @Nullable ClickHouse clickhouse;
    private Authority authority;
    private Positions applied;
    private Positions needed;

    WarehouseRows(Migration migration, Table table, Environment environment, LogTail tail) {
        this.migration = migration;
        this.table = table;
        this.environment = environment;
        this.tail = tail;
        this.store = migration.progress(table);
        this.authority = migration.controlLog().recent(table.target()).authority();
        this.applied = Positions.start(table.partitions());
        this.needed = applied;
    }

    @Override
    public RecentWrites recent() {
        authority = migration.controlLog().current(table.target()).authority();
        RecentWrites recent = tail.catchUp(readApplied());
        needed = recent.heldFrom();
        return recent;
    }

    private Positions readApplied() {
        applied = authority.side() == Authority.Side.SNOWFLAKE
                ? new PositionTable(snowflake(), migration.name(), table).read()
                : sinkOffsets().live();
        return applied;
    }

    private SinkOffsets sinkOffsets() {
        return store.get(ProgressStore.CLICKHOUSE)
                .orElse(ClickHouseProgress.start(table.partitions()))
                .applied();
    }

    @Override
    public Collection<Row> stored(List<Identity> keys) {
        await(() -> applied.reached(needed) || readApplied().reached(needed));
        if (authority.side() == Authority.Side.SNOWFLAKE) {
            return new SkipGuard(snowflake(), migration.controlLog().recent(table.target()), migration.progress(table))
                    .read(() -> new SourceTable(snowflake(), table)
                            .findKeysOf(snowflake().now(), keys));
        }
        // A held change that the operator has applied comes through the backlog.
        long shipped = authority.underWay()
                ? store.get(ProgressStore.BRIDGE).orElse(BridgeProgress.NONE).backlogEnd()
                : 0;
        await(() -> sinkOffsets().backlog() >= shipped);
        if (clickhouse == null) {
            clickhouse = new ClickHouse(environment, migration.name() + ":relay");
        }
        return new TargetTable(clickhouse, table)
                .findKeysOf(keys).stream().collect(groupingBy(write -> table.keyOf(write.identity()))).values().stream()
                        .flatMap(writes -> rowAmong(writes).stream())
                        .toList();
    }

    /** A key's row, given the last write of each identity that it has had. A producer's write ends all before it, swept or not. */
    static Optional<Row> rowAmong(List<Write> writes) {
        return writes.stream()
                .filter(write -> write.row() != null)
                .max(comparing(Write::version))
                .filter(found -> writes.stream()
                        .noneMatch(other -> other.version().isLive()
                                && other.version().original().isAfter(found.version())))
                .map(Write::row);
    }

    private void await(BooleanSupplier caughtUp) {
        if (caughtUp.getAsBoolean()) {
            return;
        }
        store.hurry();
        if (!Waiting.until(FOR_SINK, caughtUp)) {
            throw ThawException.unavailable(table + ": a record needs its key's row, and "
                    + (authority.side() == Authority.Side.SNOWFLAKE ? "sink-snowflake" : "sink-clickhouse")
                    + " is too far behind to tell it. Keep `thaw run` going.");
        }
    }

    private Snowflake snowflake() {
        if (snowflake == null) {
            snowflake = new Snowflake(environment, migration.name() + ":relay");
        }
        return snowflake;
    }

    @Override
    public void close() {
        tail.close();
        Optional.ofNullable(snowflake).ifPresent(Snowflake::close);
        Optional.ofNullable(clickhouse).ifPresent(ClickHouse::close);
    }
}
