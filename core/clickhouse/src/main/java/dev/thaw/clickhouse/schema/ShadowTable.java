package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.literal;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.model.table.TargetName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** The table that a rebuild fills beside the target, and that then takes the target's name. Each attempt has one of its own. */
public record ShadowTable(ClickHouse server, TargetName target, TargetName name) {
    static final String INFIX = "_thaw_rebuild_";
    static final String KEPT = "_before_rebuild";

    public static ShadowTable next(ClickHouse server, TargetName target) {
        return new ShadowTable(
                server,
                target,
                target.sibling(
                        target.table() + INFIX + UUID.randomUUID().toString().substring(0, 8)));
    }

    /** Those of earlier attempts. */
    public static List<ShadowTable> leftOver(ClickHouse server, TargetName target) {
        return TableMetadata.siblings(server, target, INFIX, "[0-9a-f]{8}").stream()
                .map(found -> new ShadowTable(server, target, found))
                .toList();
    }

    /** For each table that a rebuild has kept and that has one of these columns, the statement that drops it. */
    public static List<String> dropKeptWith(ClickHouse server, TargetName target, Set<String> columns) {
        String prefix = target.table() + KEPT;
        return server
                .rows("SELECT table, name FROM system.columns WHERE database = %s AND startsWith(table, %s)"
                        .formatted(literal(target.database()), literal(prefix)))
                .stream()
                .filter(row -> columns.contains(row.get(1).asText()))
                .map(row -> row.get(0).asText())
                .filter(found -> found.substring(prefix.length()).matches("(_\\d+)?"))
                .distinct()
                .map(found -> "DROP TABLE " + ClickHouseSql.name(target.sibling(found)) + " SYNC")
                .toList();
    }

    /** Empty if there is no such table. */
    public Optional<String> id() {
        return TableMetadata.read(server, name).map(TableMetadata::uuid);
    }

    public long rows() {
        return server.one("SELECT count() FROM " + ClickHouseSql.name(name)).asLong();
    }

    void run(String sql) {
        new LongStatement(server, name.table() + "-" + UUID.randomUUID()).execute(sql);
    }

    /** Readers get the one table or the other. Materialized views and grants go with the name. */
    public void exchange() {
        if (new DirectInserts(server, target).areRefused()) {
            server.execute(DirectInserts.refuseStatement(name));
        }
        server.execute("EXCHANGE TABLES " + ClickHouseSql.name(target) + " AND " + ClickHouseSql.name(name));
    }

    /**
     * Ends an exchange whose outcome is not known. The name is moved away first, so that a statement which is still on its way
     * can no longer succeed.
     *
     * @param id what {@link #id} was before
     * @return whether the tables were exchanged. The old one is then kept, and otherwise this one is dropped
     */
    public boolean settle(String id, Consumer<TargetName> keptAs) {
        ShadowTable aside = new ShadowTable(server, target, name.sibling(name.table() + "_aside"));
        rename(aside.name);
        if (aside.id().equals(Optional.of(id))) {
            aside.drop();
        } else if (aside.id().isPresent()) {
            TargetName kept = TableMetadata.freeName(server, target, KEPT);
            aside.rename(kept);
            keptAs.accept(kept);
        }
        return TableMetadata.read(server, target)
                .filter(table -> table.uuid().equals(id))
                .isPresent();
    }

    private void rename(TargetName next) {
        if (id().isPresent()) {
            server.execute("RENAME TABLE " + ClickHouseSql.name(name) + " TO " + ClickHouseSql.name(next));
        }
    }

    /** A copy goes on in the server after its client has died. */
    public void drop() {
        server.rows("KILL QUERY WHERE startsWith(query_id, " + literal(name.table() + "-") + ") ASYNC");
        server.execute(ClickHouseSql.drop(name));
    }
}
