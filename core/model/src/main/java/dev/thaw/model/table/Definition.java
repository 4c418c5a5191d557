package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.TableConfig.ColumnConfig;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.UtcOffsetType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Table} from the user's config and Snowflake's catalogue. */
public record Definition(TableConfig config, List<CatalogColumn> catalog) {
    public static final String VERSION = "_version";
    public static final String DELETED = "_deleted";
    public static final String ROW_ID = "_row";
    private static final int MAX_COLUMNS = 2_000;

    /** The table with the default types and no topics, which is enough to read its source. */
    public Table draft() {
        return table(0, null, false, Column::targetType);
    }

    /**
     * @param earlier the table's definition so far, if it has one
     * @param unconfigured chooses the type of a column that the config gives none, given the column with its default
     */
    public Table table(
            int partitions, @Nullable Table earlier, boolean allYears, Function<Column, TargetType> unconfigured) {
        if (catalog.size() > MAX_COLUMNS) {
            throw error("it has " + catalog.size() + " columns, and Thaw moves up to " + MAX_COLUMNS + ".");
        }
        Map<String, ColumnConfig> settings = columnSettings();
        List<String> key = resolve("key", config.key());
        List<String> sorting = Stream.concat(resolve("orderBy", config.orderBy()).stream(), key.stream())
                .distinct()
                .toList();
        List<Column> columns = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        for (CatalogColumn found : catalog) {
            ColumnConfig given = settings.getOrDefault(found.name(), ColumnConfig.DEFAULT);
            if (given.skip()) {
                requireSkippable(found, given);
                skipped.add(found.name());
            } else {
                Column column = column(found, given, sorting.contains(found.name()), allYears, unconfigured);
                columns.add(column);
                offsetOf(column, earlier).ifPresent(columns::add);
            }
        }
        if (columns.isEmpty()) {
            throw error("every column is skipped. Remove the table from the config.");
        }
        List<Integer> identity = new ArrayList<>();
        if (key.isEmpty()) {
            columns.add(0, new Column(ROW_ID, new RowIdType(), false, ROW_ID, TargetType.parse("Int64"), allYears));
        }
        requireDistinctNames(columns);
        sorting.forEach(name -> identity.add(indexOf(name, columns)));
        if (key.isEmpty()) {
            identity.add(0);
        }
        String time = config.time();
        Table table = new Table(
                config.source(),
                config.target(),
                config.view(),
                config.writers(),
                List.copyOf(columns),
                key.isEmpty()
                        ? List.of(0)
                        : key.stream().map(name -> indexOf(name, columns)).toList(),
                List.copyOf(identity),
                time == null ? null : indexOf(resolve("time", time), columns),
                config.partitionBy(),
                config.writers() == Writers.KAFKA ? partitions : 0,
                earlier == null ? columns.size() : earlier.firstColumns(),
                config.ignoreFields(),
                key.isEmpty() || config.appendOnly(),
                List.copyOf(skipped),
                earlier == null ? null : earlier.sharding());
        table.timeColumn().ifPresent(this::requireTime);
        return table;
    }

    /** By each column's name in Snowflake. */
    Map<String, ColumnConfig> columnSettings() {
        Map<String, ColumnConfig> settings = new HashMap<>();
        config.columns().forEach((name, column) -> {
            if (settings.put(resolve("columns", name), column) != null) {
                throw error("`columns` lists " + name + " twice. Remove one.");
            }
        });
        return settings;
    }

    private void requireSkippable(CatalogColumn found, ColumnConfig given) {
        if (!given.equals(ColumnConfig.SKIPPED)) {
            throw error("column " + found.name()
                    + " is skipped, so it has no name, type or codec in ClickHouse. Remove those.");
        }
        if (config.writers() == Writers.KAFKA && !found.nullable() && found.byDefault() == null) {
            throw error("column " + found.name()
                    + " is skipped, but it is NOT NULL and has no default, so Thaw could insert no row in Snowflake."
                    + " Drop its NOT NULL, or mirror the table with `writers: snowflake`.");
        }
    }

    /** A TIMESTAMP_TZ that was defined without its offset stays so. */
    private static Optional<Column> offsetOf(Column column, @Nullable Table earlier) {
        int before = earlier == null
                ? -1
                : earlier.columns().stream().map(Column::sourceName).toList().indexOf(column.sourceName());
        if (!(column.sourceType() instanceof TimestampType type && type.hasOffset())
                || (earlier != null && before >= 0 && !earlier.keepsOffsetOf(before))) {
            return Optional.empty();
        }
        UtcOffsetType offset = new UtcOffsetType(column.sourceName());
        TargetType target = TargetType.defaultFor(offset);
        return Optional.of(new Column(
                column.sourceName() + " (offset)",
                offset,
                column.nullable(),
                column.targetName() + "_offset",
                column.targetType().nullable() ? target.orNull() : target,
                column.allYears()));
    }

    int indexOf(String sourceName, List<Column> columns) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).sourceName().equals(sourceName)
                        && !columns.get(i).sourceType().isDerived())
                .findFirst()
                .orElseThrow(() -> error("column " + sourceName + " is skipped, so no other setting may name it."));
    }

    private Column column(
            CatalogColumn found,
            ColumnConfig given,
            boolean sorts,
            boolean allYears,
            Function<Column, TargetType> unconfigured) {
        ColumnType source = ColumnType.parse(found.type())
                .orElseThrow(
                        () -> error(
                                "column " + found.name() + " has the type " + found.type()
                                        + ", which Thaw cannot move. Convert it to one in docs/tables.md, or leave it out with `skip`."));
        if (sorts && !found.comparesAlike()) {
            throw error("column " + found.name() + " is " + found.type()
                    + ", which the two warehouses do not compare alike. Leave it out of `key` and `orderBy`.");
        }
        // Rows are looked up by the whole sorting key, unless they have a row id.
        boolean identifies = sorts && !config.key().isEmpty();
        String name = requireNonNullElse(given.name(), defaultName(found));
        TargetType plain = TargetType.defaultFor(source);
        TargetType usual = found.nullable() && !identifies ? plain.orNull() : plain;
        Column byDefault = new Column(found.name(), source, found.nullable(), name, usual, allYears);
        String typed = given.type();
        TargetType target = typed == null ? unconfigured.apply(byDefault) : parse(found, source, typed);
        if (identifies && typed != null && target.nullable()) {
            throw error("column " + found.name() + " is in the sorting key, so its type cannot be Nullable.");
        }
        return byDefault.withTargetType(identifies ? target.notNull() : target);
    }

    /** A JSON column gives its name up to a column that is extracted under it. */
    private String defaultName(CatalogColumn found) {
        String name = found.name().toLowerCase(Locale.ROOT);
        boolean json = ColumnType.parse(found.type()).filter(ColumnType::isJson).isPresent();
        return json && config.extract().containsKey(name) ? name + "_json" : name;
    }

    private TargetType parse(CatalogColumn found, ColumnType source, String typed) {
        TargetType target;
        try {
            target = TargetType.parse(typed);
        } catch (IllegalArgumentException e) {
            throw error("column " + found.name() + ": " + e.getMessage() + ".");
        }
        if (!source.canBeStoredAs(target)) {
            throw error("column " + found.name() + " is " + source + ", which cannot be stored as " + target
                    + ". See docs/tables.md, or remove its `type`.");
        }
        return target;
    }

    private void requireTime(Column column) {
        if (!column.sourceType().isCalendar() || column.targetType().isString()) {
            throw error("`time` must be a date or timestamp on both sides, and " + column.sourceName() + " goes from "
                    + column.sourceType() + " to " + column.targetType() + ". Name another column, or none.");
        }
    }

    private void requireDistinctNames(List<Column> columns) {
        Set<String> taken = new HashSet<>(Set.of(VERSION, DELETED));
        for (Column column : columns) {
            if (column.targetName().isEmpty() || !taken.add(column.field())) {
                throw error("column " + column.sourceName() + " cannot be called '" + column.targetName()
                        + "' in ClickHouse, since that name is taken. Give one of the two another under `columns`.");
            }
        }
    }

    private List<String> resolve(String setting, List<String> typed) {
        return typed.stream().map(name -> resolve(setting, name)).distinct().toList();
    }

    String resolve(String setting, String typed) {
        List<String> names = catalog.stream().map(CatalogColumn::name).toList();
        List<String> found = Identifiers.candidates(typed, names);
        if (found.isEmpty()) {
            throw error("`" + setting + "` names " + typed + ", which is not a column. It has: "
                    + String.join(", ", names) + ".");
        }
        if (found.size() > 1) {
            throw error("`" + setting + "` names " + typed + ", which could be " + String.join(" or ", found)
                    + ". Write it in double quotes, as in '" + Identifiers.quote(found.get(0)) + "'.");
        }
        return found.get(0);
    }

    ThawException error(String complaint) {
        return ThawException.misconfigured(config.source() + ": " + complaint);
    }
}
