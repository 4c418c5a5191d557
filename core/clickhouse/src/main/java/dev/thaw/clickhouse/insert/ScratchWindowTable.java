package dev.thaw.clickhouse.insert;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.ServerErrors;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.clickhouse.schema.DistributedTable;
import dev.thaw.clickhouse.schema.TargetDdl;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A {@link WindowTable} with the target's own structure, whose parts ClickHouse moves without reading them. */
public record ScratchWindowTable(ClickHouse server, Table target, String id) implements WindowTable {

    /** Without merges, the target gets exactly the rows that the sink has counted. */
    private static final String UNMERGED =
            "max_bytes_to_merge_at_max_space_in_pool = 0, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000";

    private static final Duration TO_ARRIVE = Duration.ofMinutes(1);

    /**
     * Empty if rows cannot reach the target by a move. A materialized view would miss them, and a table whose replication is set up by
     * hand cannot be copied.
     */
    static Optional<WindowTable> create(ClickHouse server, Table target) {
        if (DependentViews.of(server, target).any()
                || !Cluster.canCopyStructure(server, target.local().target())) {
            return Optional.empty();
        }
        dropAll(server, target);
        ScratchWindowTable window = new ScratchWindowTable(
                server, target, UUID.randomUUID().toString().substring(0, 8));
        try {
            window.nodes().forEach(window::createOn);
        } catch (ThawException e) {
            throw ServerErrors.isDenied(e)
                    ? ThawException.misconfigured(
                            "A large change of " + target + " waits, since it needs a scratch table. " + e.getMessage(),
                            e)
                    : e;
        }
        return Optional.of(window);
    }

    private void createOn(ClickHouse node) {
        node.execute("CREATE TABLE " + localName() + " AS "
                + ClickHouseSql.name(target.local().target()));
        node.execute("ALTER TABLE " + localName() + " MODIFY SETTING " + UNMERGED);
        new DistributedTable(node, table()).follow();
    }

    static Optional<WindowTable> find(ClickHouse server, Table target, String id) {
        ScratchWindowTable window = new ScratchWindowTable(server, target, id);
        return window.nodes().stream()
                        .allMatch(node -> TableMetadata.read(
                                        node, window.table().local().target())
                                .isPresent())
                ? Optional.of(window)
                : Optional.empty();
    }

    /** Those of attempts that were cut short. */
    public static void dropAll(ClickHouse server, Table target) {
        for (ClickHouse node : Cluster.nodes(server, target)) {
            TableMetadata.siblings(node, target.target(), TargetDdl.WINDOW_INFIX, "[0-9a-f]{8}(_local)?")
                    .forEach(name -> node.execute(ClickHouseSql.drop(name)));
        }
    }

    private Table table() {
        return target.named(target.target().sibling(target.target().table() + TargetDdl.WINDOW_INFIX + id));
    }

    private String localName() {
        return ClickHouseSql.name(table().local().target());
    }

    private List<ClickHouse> nodes() {
        return Cluster.nodes(server, target);
    }

    @Override
    public void insert(RowBinaryWriter rows) {
        new TargetWriter(server, table())
                .insert(rows, "thaw-" + UUID.randomUUID(), server.now().plus(TO_ARRIVE));
    }

    @Override
    public long rows() {
        return new Replicas(server, table().target()).count(ClickHouseSql.name(table().target()));
    }

    /** Each shard's statement is ready before the first runs, so that they follow each other at once. */
    @Override
    public void moveToTarget() {
        List<Runnable> moves = nodes().stream().map(this::prepareMove).toList();
        moves.forEach(Runnable::run);
    }

    private Runnable prepareMove(ClickHouse node) {
        TargetName local = table().local().target();
        // A replica moves only the parts that it has, so it catches up first.
        Replicas replicas = new Replicas(node, local);
        String moves = replicas
                .rows("SELECT DISTINCT partition_id FROM system.parts WHERE active AND rows > 0 AND "
                        + ClickHouseSql.isTable("table", local))
                .stream()
                .map(row ->
                        "MOVE PARTITION ID " + ClickHouseSql.literal(row.get(0).asText()) + " TO TABLE "
                                + ClickHouseSql.name(target.local().target()))
                .collect(joining(", "));
        return moves.isEmpty() ? () -> {} : () -> replicas.rows("ALTER TABLE " + localName() + " " + moves);
    }

    @Override
    public void drop() {
        for (ClickHouse node : nodes()) {
            Stream.of(table().target(), table().local().target())
                    .distinct()
                    .forEach(name -> node.execute(ClickHouseSql.drop(name)));
        }
    }
}
