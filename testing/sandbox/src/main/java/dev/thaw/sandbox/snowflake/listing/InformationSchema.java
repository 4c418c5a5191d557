package dev.thaw.sandbox.snowflake.listing;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The views in each database's {@code INFORMATION_SCHEMA}. */
public final class InformationSchema {
    private record TableColumn(Table table, Column column) {
        DataType type() {
            return column.type();
        }
    }

    private InformationSchema() {}

    /** @param where the query's condition. Rows that it plainly rules out are not made, since each takes a query */
    public static Rows view(Session session, Name fullName, @Nullable Expression where) {
        Name database = Name.of(fullName.parts().get(0));
        List<Table> tables = session.namespace().tables().stream()
                .filter(table -> table.name().startsWith(database) && mayMeet(table.name(), where))
                .toList();
        return switch (fullName.last()) {
            case "TABLES" -> tables(session, tables, entries(session, ObjectKind.VIEW, database));
            case "PROCEDURES" -> procedures(entries(session, ObjectKind.PROCEDURE, database));
            case "COLUMNS" -> columns(tables);
            case "CHECK_CONSTRAINTS" -> checkConstraints(tables);
            default -> throw SnowflakeException.notFound("Object", fullName);
        };
    }

    private static boolean mayMeet(Name table, @Nullable Expression where) {
        if (!(where instanceof Expression.Call call)) {
            return true;
        } else if (call.function().equals("AND")) {
            return call.arguments().stream().allMatch(part -> mayMeet(table, part));
        } else if (call.function().equals("=")
                && call.arguments().get(0) instanceof Expression.Column column
                && call.arguments().get(1) instanceof Expression.Literal literal
                && literal.value() instanceof String text) {
            return switch (column.name().last()) {
                case "TABLE_SCHEMA" -> text.equals(table.parts().get(1));
                case "TABLE_NAME" -> text.equals(table.last());
                default -> true;
            };
        }
        return true;
    }

    private static List<Entry> entries(Session session, ObjectKind kind, Name database) {
        return session.namespace().entries(kind).stream()
                .filter(entry -> entry.name().startsWith(database))
                .toList();
    }

    private static Rows procedures(List<Entry> procedures) {
        return Rows.of(procedures)
                .text("PROCEDURE_CATALOG", it -> it.name().parts().get(0))
                .text("PROCEDURE_SCHEMA", it -> it.name().parts().get(1))
                .text("PROCEDURE_NAME", it -> it.name().last())
                .text("PROCEDURE_DEFINITION", Entry::body)
                .build();
    }

    /** A view has NULL for whatever is about storage. */
    private static Rows tables(Session session, List<Table> tables, List<Entry> views) {
        return tables(session, tables)
                .plus(named(views, Entry::name)
                        .text("TABLE_OWNER", Entry::owner)
                        .text("TABLE_TYPE", view -> view.has("MATERIALIZED") ? "MATERIALIZED VIEW" : "VIEW")
                        .time("CREATED", Entry::createdAt)
                        .time("LAST_DDL", Entry::alteredAt)
                        .text("COMMENT", view -> view.options().get("COMMENT"))
                        .build());
    }

    private static Rows tables(Session session, List<Table> tables) {
        Map<String, Long> rows =
                tables.stream().collect(Collectors.toMap(Table::id, table -> Listings.rowCount(session, table)));
        return named(tables, Table::name)
                .text("TABLE_OWNER", Table::owner)
                .text("TABLE_TYPE", table -> table.temporary() ? "TEMPORARY TABLE" : "BASE TABLE")
                .text("IS_TRANSIENT", table -> table.lifetime() == Lifetime.TRANSIENT ? "YES" : "NO")
                .text("CLUSTERING_KEY", table -> emptyAsNull(table.options().clusterBy()))
                .number("ROW_COUNT", table -> rows.get(table.id()))
                .number("BYTES", table -> Listings.bytes(table, rows.getOrDefault(table.id(), 0L)))
                .number("RETENTION_TIME", table -> table.options().retentionDays())
                .time("CREATED", Table::createdAt)
                .time(
                        "LAST_ALTERED",
                        table -> Math.max(
                                lastDdl(table),
                                session.account().storage().of(table).lastCommitTime()))
                .time("LAST_DDL", InformationSchema::lastDdl)
                .text("COMMENT", table -> emptyAsNull(table.options().comment()))
                .build();
    }

    /** An older sandbox's catalogue has no time of an alteration. */
    private static long lastDdl(Table table) {
        return Math.max(table.createdAt(), table.alteredAt());
    }

    private static Rows checkConstraints(List<Table> tables) {
        record Constraint(Name table, Rule.Check check) {}
        return Rows.of(tables.stream()
                        .flatMap(table -> table.rules(Rule.Check.class).stream()
                                .map(check -> new Constraint(table.name(), check)))
                        .toList())
                .text("CONSTRAINT_CATALOG", it -> it.table().parts().get(0))
                .text("CONSTRAINT_SCHEMA", it -> it.table().parts().get(1))
                .text("CONSTRAINT_TABLE", it -> it.table().last())
                .text("CONSTRAINT_NAME", it -> it.check().name())
                .text("CHECK_CLAUSE", it -> it.check().clause())
                .build();
    }

    private static Rows columns(List<Table> tables) {
        List<TableColumn> columns = tables.stream()
                .flatMap(table -> table.columns().stream().map(column -> new TableColumn(table, column)))
                .toList();
        return named(columns, it -> it.table().name())
                .text("COLUMN_NAME", it -> it.column().name())
                .number("ORDINAL_POSITION", it -> it.table().columns().indexOf(it.column()) + 1)
                .text("COLUMN_DEFAULT", it -> it.column().defaultValue())
                .text("IS_NULLABLE", it -> it.column().nullable() ? "YES" : "NO")
                .text("DATA_TYPE", it -> it.type().kind().name())
                .number(
                        "CHARACTER_MAXIMUM_LENGTH",
                        it -> it.type().kind() == Kind.TEXT ? it.type().size() : null)
                .number(
                        "NUMERIC_PRECISION",
                        it -> it.type().kind() == Kind.NUMBER ? it.type().size() : null)
                .number(
                        "NUMERIC_SCALE",
                        it -> it.type().kind() == Kind.NUMBER ? it.type().scale() : null)
                .number(
                        "DATETIME_PRECISION",
                        it -> it.type().kind() == Kind.TIME || it.type().kind().isTimestamp()
                                ? it.type().scale()
                                : null)
                .text("COMMENT", it -> it.column().comment())
                .build();
    }

    private static <T> Rows.Builder<T> named(List<T> items, Function<T, Name> table) {
        return Rows.of(items)
                .text("TABLE_CATALOG", item -> table.apply(item).parts().get(0))
                .text("TABLE_SCHEMA", item -> table.apply(item).parts().get(1))
                .text("TABLE_NAME", item -> table.apply(item).last());
    }

    private static @Nullable String emptyAsNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
