package dev.thaw.sandbox.snowflake.listing;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.session.Namespace;
import dev.thaw.sandbox.snowflake.session.Parameters;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.storage.Transaction;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The results of {@code SHOW}, {@code DESCRIBE} and {@code EXPLAIN}. */
public final class Listings {
    private final Session session;

    public Listings(Session session) {
        this.session = session;
    }

    public Rows describe(Table table) {
        return Rows.of(table.columns())
                .text("name", Column::name)
                .text("type", column -> column.type().toString())
                .text("kind", column -> "COLUMN")
                .text("null?", column -> flag(column.nullable()))
                .text("default", Column::defaultValue)
                .text("primary key", column -> flag(table.rules().contains(new Rule.KeyColumn(column.id(), true))))
                .text("unique key", column -> flag(table.rules().contains(new Rule.KeyColumn(column.id(), false))))
                .text("check", column -> null)
                .text("expression", column -> null)
                .text("comment", Column::comment)
                .text(
                        "policy name",
                        column -> table.policies().stream()
                                .filter(policy -> policy.kind() == ObjectKind.MASKING_POLICY
                                        && column.id().equals(policy.columnId()))
                                .map(policy -> policy.name().toString())
                                .findFirst()
                                .orElse(null))
                .build();
    }

    public Rows explain(List<Table> scanned) {
        Predicate<Table> filtered =
                table -> table.policies().stream().anyMatch(policy -> policy.kind() == ObjectKind.ROW_ACCESS_POLICY);
        return Rows.of(scanned)
                .text("operation", table -> filtered.test(table) ? "DynamicSecureView" : "TableScan")
                .text(
                        "objects",
                        table -> filtered.test(table)
                                ? "\"" + table.name().last() + " (+ RowAccessPolicy)\""
                                : table.name().toString())
                .build();
    }

    public Rows show(Statement.Show show) {
        return switch (show.subject()) {
            case "TABLES" -> tables(matching(session.namespace().tables(), Table::name, show, 2));
            case "VIEWS" -> views(matching(entries(ObjectKind.VIEW), Entry::name, show, 2));
            case "STREAMS" ->
                inSchemas(matching(entries(ObjectKind.STREAM), Entry::name, show, 2))
                        .text("table_name", Entry::body)
                        .text("base_tables", Entry::body)
                        .build();
            case "TASKS", "PIPES" ->
                inSchemas(matching(entries(ObjectKind.valueOf(show.subject().substring(0, 4))), Entry::name, show, 2))
                        .text("definition", Entry::body)
                        .build();
            case "SCHEMAS" -> schemas(matching(schemasWithInformationSchema(), Entry::name, show, 1));
            case "DATABASES" ->
                containers(matching(entries(ObjectKind.DATABASE), Entry::name, show, 0))
                        .text("kind", database -> database.has("SHARE") ? "IMPORTED DATABASE" : "STANDARD")
                        .build();
            case "GRANTS TO ROLE", "GRANTS ON TABLE", "FUTURE GRANTS" -> new GrantListings(session).show(show);
            case "TRANSACTIONS" -> transactions();
            case "PARAMETERS" ->
                parameters(
                        show.scope().equals("USER") ? session.account().userParameters() : session.parameters(),
                        like(show.like()));
            default -> throw SnowflakeException.unsupported("SHOW " + show.subject());
        };
    }

    static long rowCount(Session session, Table table) {
        return session.account()
                .storage()
                .of(table)
                .countAt(session.connection(), session.account().transactions().now());
    }

    /** A guess at the compressed size. */
    static long bytes(Table table, long rows) {
        return rows * table.columns().size() * 4;
    }

    private Rows tables(List<Table> tables) {
        Map<String, Long> rows =
                tables.stream().collect(Collectors.toMap(Table::id, table -> rowCount(session, table)));
        return Rows.of(tables)
                .time("created_on", Table::createdAt)
                .text("name", table -> table.name().last())
                .text("database_name", table -> table.name().parts().get(0))
                .text("schema_name", table -> table.name().parts().get(1))
                .text(
                        "kind",
                        table -> table.lifetime() == Lifetime.PERMANENT
                                ? "TABLE"
                                : table.lifetime().name())
                .text("comment", table -> table.options().comment())
                .text("cluster_by", table -> table.options().clusterBy())
                .number("rows", table -> rows.get(table.id()))
                .number("bytes", table -> bytes(table, rows.getOrDefault(table.id(), 0L)))
                .text("owner", Table::owner)
                .text(
                        "retention_time",
                        table -> Integer.toString(table.options().retentionDays()))
                .text(
                        "automatic_clustering",
                        table -> table.options().clusterBy().isEmpty() ? "OFF" : "ON")
                .text("change_tracking", table -> table.options().trackedSince() == null ? "OFF" : "ON")
                .text("is_external", table -> flag(table.isStored("EXTERNAL")))
                .text("is_hybrid", table -> flag(table.isStored("HYBRID")))
                .text("is_iceberg", table -> flag(table.isStored("ICEBERG")))
                .text("is_dynamic", table -> flag(table.refreshed().isPresent()))
                .build();
    }

    private Rows views(List<Entry> views) {
        return inSchemas(views)
                .text("comment", view -> view.options().getOrDefault("COMMENT", ""))
                .text(
                        "text",
                        view -> view.isHiddenFrom(session.role())
                                ? ""
                                : "CREATE VIEW " + view.name().last() + " AS " + view.body())
                .text("is_secure", view -> Boolean.toString(view.has("SECURE")))
                .text("is_materialized", view -> Boolean.toString(view.has("MATERIALIZED")))
                .text("change_tracking", view -> view.has(Entry.TRACKED_SINCE) ? "ON" : "OFF")
                .build();
    }

    private static Rows.Builder<Entry> inSchemas(List<Entry> entries) {
        return Rows.of(entries)
                .time("created_on", Entry::createdAt)
                .text("name", entry -> entry.name().last())
                .text("database_name", entry -> entry.name().parts().get(0))
                .text("schema_name", entry -> entry.name().parts().get(1))
                .text("owner", Entry::owner);
    }

    private Rows schemas(List<Entry> schemas) {
        return containers(schemas)
                .text("database_name", schema -> schema.name().parts().get(0))
                .build();
    }

    private Rows.Builder<Entry> containers(List<Entry> entries) {
        return Rows.of(entries)
                .time("created_on", Entry::createdAt)
                .text("name", entry -> entry.name().last())
                .text("is_default", entry -> "N")
                .text("is_current", entry -> flag(session.namespace().current().startsWith(entry.name())));
    }

    private Rows transactions() {
        return Rows.of(session.account().transactions().open())
                .number("id", Transaction::id)
                .text("user", transaction -> session.user())
                .number("session", Transaction::sessionId)
                .text("name", transaction -> Long.toHexString(transaction.id()))
                .time("started_on", Transaction::startedAt)
                .text("state", transaction -> "running")
                .number("scope", transaction -> 0)
                .build();
    }

    private static Rows parameters(Parameters parameters, Predicate<String> like) {
        Map<String, Object> all = parameters.all();
        return Rows.of(all.keySet().stream().filter(like).toList())
                .text("key", name -> name)
                .text("value", name -> String.valueOf(all.get(name)))
                .build();
    }

    private List<Entry> entries(ObjectKind kind) {
        return session.namespace().entries(kind);
    }

    private List<Entry> schemasWithInformationSchema() {
        List<Entry> schemas = new ArrayList<>(entries(ObjectKind.SCHEMA));
        for (Entry database : entries(ObjectKind.DATABASE)) {
            Name name = Name.of(database.name().last(), Namespace.INFORMATION_SCHEMA);
            schemas.add(new Entry(ObjectKind.SCHEMA, name, "", database.createdAt(), ""));
        }
        return schemas;
    }

    /** The depth is the number of containers around an item: two for a table, none for a database. */
    private <T> List<T> matching(List<T> items, Function<T, Name> nameOf, Statement.Show show, int depth) {
        Name container = container(show, depth);
        Predicate<String> like = like(show.like());
        return items.stream()
                .filter(item -> nameOf.apply(item).startsWith(container)
                        && like.test(nameOf.apply(item).last()))
                .sorted(Comparator.comparing(
                        item -> String.join("\0", nameOf.apply(item).parts())))
                .toList();
    }

    private Name container(Statement.Show show, int depth) {
        int levels = switch (show.scope()) {
            case "ACCOUNT" -> 0;
            case "DATABASE" -> Math.min(1, depth);
            default -> depth;
        };
        Namespace namespace = session.namespace();
        if (show.in().parts().isEmpty()) {
            return new Name(namespace.current().parts().stream().limit(levels).toList());
        }
        Name container = namespace.qualify(levels == 2 ? ObjectKind.SCHEMA : ObjectKind.DATABASE, show.in());
        namespace.requireContainer(container);
        return container;
    }

    /** In {@code SHOW}, a pattern ignores case. */
    private static Predicate<String> like(String pattern) {
        String regex = Pattern.compile("\\\\?.", Pattern.DOTALL)
                .matcher(pattern)
                .results()
                .map(piece -> switch (piece.group()) {
                    case "%" -> ".*";
                    case "_" -> ".";
                    default -> Pattern.quote(piece.group().replaceFirst("^\\\\(?=.)", ""));
                })
                .collect(Collectors.joining());
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL)
                .asMatchPredicate();
    }

    private static String flag(boolean value) {
        return value ? "Y" : "N";
    }
}
