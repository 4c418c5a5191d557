package dev.thaw.clickhouse.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseMapping;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.VarcharType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that someone else fills, read as if it had the types of a Snowflake table. Its engine may be any, and it may be a view. */
public final class ForeignTable {
    private static final Map<String, String> SETTINGS = Map.of(
            // An engine that replaces rows is read as it will be once it has merged.
            "final", "1",
            "precise_float_parsing", "1",
            "prefer_column_name_to_alias", "1",
            "output_format_json_quote_64bit_integers", "0",
            "output_format_json_named_tuples_as_objects", "1");

    private static final Column TEXT = Column.plain("", new VarcharType(Integer.MAX_VALUE), true, "")
            .withTargetType(TargetType.parse("Nullable(String)"));

    private final Replicas replicas;
    private final Table table;
    private final List<String> uncompared;
    private final String converted;

    /** @param unfit for each column, the text of a value that Snowflake's type cannot hold. The row has NULL there */
    public record ForeignRow(Row row, List<@Nullable Object> unfit) {}

    /**
     * @param source has the columns in Snowflake, and the key
     * @param ignored the names of columns on either side, in any case
     */
    public ForeignTable(ClickHouse server, Table source, TargetName name, List<String> ignored) {
        Map<String, String> types = new LinkedHashMap<>();
        server.rows("SELECT name, type FROM system.columns WHERE " + ClickHouseSql.isTable("table", name)
                        + " ORDER BY position")
                .forEach(row -> types.put(row.get(0).asText(), row.get(1).asText()));
        if (types.isEmpty()) {
            throw ThawException.misconfigured(
                    "ClickHouse has no table " + name + ", or the user may not see it. Check --against.");
        }
        Map<Column, String> matches = match(source, name, List.copyOf(types.keySet()), ignored);
        List<Column> columns = new ArrayList<>();
        List<String> selected = new ArrayList<>();
        matches.forEach((original, found) -> {
            Column column = widest(original, "c" + columns.size());
            String value = "t." + ClickHouseSql.quote(found);
            String exact = ClickHouseMapping.of(column).converted(column, value, requireNonNull(types.get(found)));
            selected.add("CAST(%s, %s) AS %s"
                    .formatted(exact, ClickHouseSql.literal(column.targetType().name()), column.targetName()));
            selected.add("CAST(if(isNull(%s), toString(%s), NULL), 'Nullable(String)') AS u%s"
                    .formatted(exact, value, columns.size()));
            columns.add(column);
        });
        this.table = source.comparedAs(name, columns);
        this.replicas = new Replicas(server.with(SETTINGS), name);
        this.converted = "(SELECT " + String.join(", ", selected) + " FROM " + ClickHouseSql.name(name) + " AS t)";
        this.uncompared = types.keySet().stream()
                .filter(found -> !matches.containsValue(found))
                .toList();
    }

    /** By the name that Thaw would give a column, or by Snowflake's. Its case counts only where two differ in nothing else. */
    private static Map<Column, String> match(Table source, TargetName name, List<String> names, List<String> ignored) {
        List<String> unknown = new ArrayList<>(ignored);
        unknown.removeIf(typed ->
                Stream.concat(names.stream(), source.skipped().stream()).anyMatch(typed::equalsIgnoreCase));
        Map<Column, String> matches = new LinkedHashMap<>();
        List<String> missing = new ArrayList<>();
        for (Column column : source.sourceColumns()) {
            Predicate<String> isItsName =
                    other -> other.equalsIgnoreCase(column.sourceName()) || other.equalsIgnoreCase(column.targetName());
            unknown.removeIf(isItsName);
            if (ignored.stream().noneMatch(isItsName)) {
                Stream.concat(
                                Stream.of(column.sourceName(), column.targetName())
                                        .filter(names::contains),
                                names.stream().filter(isItsName))
                        .findFirst()
                        .ifPresentOrElse(found -> matches.put(column, found), () -> missing.add(column.sourceName()));
            }
        }
        if (!unknown.isEmpty()) {
            throw ThawException.misconfigured(
                    "--ignore names " + String.join(", ", unknown) + ", which neither table has.");
        } else if (!missing.isEmpty()) {
            throw ThawException.refused(name + " lacks these columns of " + source + ": " + String.join(", ", missing)
                    + ". Have its loader add them, or pass them to --ignore.");
        } else if (matches.isEmpty()) {
            throw ThawException.misconfigured("--ignore leaves no column to compare.");
        }
        return matches;
    }

    /** With a type that holds every value of Snowflake's. */
    private static Column widest(Column column, String name) {
        ColumnType source = column.sourceType();
        String type = source.isCalendar()
                ? "String"
                : source instanceof NumberType ? "Decimal(38, " + source.scale() + ")" : source.defaultTarget();
        return new Column(
                column.sourceName(), source, true, name, TargetType.parse(type).orNull(), true);
    }

    /** The columns that are compared, as both sides are to be read. */
    public Table table() {
        return table;
    }

    /** Those of its columns that are not. */
    public List<String> uncomparedColumns() {
        return uncompared;
    }

    public long count() {
        return replicas.count(converted);
    }

    /** A value that does not fit is read as NULL, so it has to change the hash in another way. */
    public Map<Long, Fingerprint> fingerprints(Grouping.ByKey grouping) {
        String sql = "SELECT %s, count(), toUInt64(sum(%s + isNotNull(coalesce(%s)))) FROM %s GROUP BY 1"
                .formatted(
                        ClickHouseSql.group(table, grouping), ClickHouseSql.hash(table.columns()), unfit(), converted);
        Map<Long, Fingerprint> groups = new HashMap<>();
        replicas.binary(sql, row -> Map.entry(row.readLong(), new Fingerprint(row.readLong(), row.readLong())))
                .drain(group -> groups.put(group.getKey(), group.getValue()));
        return groups;
    }

    public Cursor<ForeignRow> rows(Slice slice) {
        List<Column> texts = Collections.nCopies(table.columns().size(), TEXT);
        return replicas.binary(
                "SELECT %s, %s FROM %s WHERE %s"
                        .formatted(
                                ClickHouseSql.names(table.columns()),
                                unfit(),
                                converted,
                                ClickHouseSql.where(table, slice)),
                row -> new ForeignRow(new Row(row.values(table.columns())), row.values(texts)));
    }

    private String unfit() {
        return IntStream.range(0, table.columns().size()).mapToObj(i -> "u" + i).collect(joining(", "));
    }
}
