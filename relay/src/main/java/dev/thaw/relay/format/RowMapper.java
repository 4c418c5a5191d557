package dev.thaw.relay.format;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.ColumnDefault;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.UtcOffsetType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Matches a record's fields to a table's columns, and fills in those that it lacks. It keeps a plan for each dialect: a reader for each
 * field that has been met. Not safe for several threads.
 */
final class RowMapper {
    private static final int IGNORED = -1;
    private static final int UNKNOWN = -2;

    /** A name can be spelt in many ways. */
    private static final int MAX_READERS = 10_000;

    private final Table table;
    private final Settled settled;
    private final ZoneId zone;
    private final Placeholders placeholders;
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, Integer> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<Integer, ColumnDefault> defaults = new HashMap<>();
    private final Map<Integer, Encoding> encodings = new HashMap<>();
    private final Map<Dialect, Map<String, FieldReader>> plans = new EnumMap<>(Dialect.class);

    RowMapper(Table table, TopicFeed feed, Settled settled) {
        this.table = table;
        this.settled = settled;
        this.zone = requireNonNullElse(feed.topic().timezone(), ZoneOffset.UTC);
        this.placeholders = new Placeholders(feed.topic().placeholder());
        name(column -> List.of(column.sourceName()));
        name(column -> List.of(column.targetName(), column.field()));
        name(Column::formerNames);
        table.ignoreFields().forEach(name -> anyCase.putIfAbsent(name, IGNORED));
        for (Column column : table.sourceColumns()) {
            Optional.ofNullable(feed.defaults().get(column.sourceName()))
                    .ifPresent(sql -> defaults.put(table.columns().indexOf(column), new ColumnDefault(column, sql)));
        }
        feed.topic().encodings().forEach((name, encoding) -> encodings.put(indexOf(name), encoding));
    }

    private void name(Function<Column, List<String>> names) {
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            for (String name : column.sourceType().isDerived() ? List.<String>of() : names.apply(column)) {
                exact.putIfAbsent(name, i);
                anyCase.putIfAbsent(name, i);
            }
        }
    }

    private int indexOf(String field) {
        Integer index = exact.get(field);
        return index != null ? index : anyCase.getOrDefault(field, UNKNOWN);
    }

    boolean isColumn(String field) {
        return indexOf(field) >= 0;
    }

    /** What the user has said that a field holds. */
    @Nullable
    Encoding encodingOf(String field) {
        return isColumn(field) ? encodings.get(indexOf(field)) : null;
    }

    /** Null for a field that is no column. */
    private @Nullable FieldReader reader(Object field, Dialect dialect) {
        Map<String, FieldReader> plan = plans.computeIfAbsent(dialect, first -> new HashMap<>());
        String name = field.toString();
        FieldReader reader = plan.get(name);
        if (reader == null && isColumn(name)) {
            int index = indexOf(name);
            Column column = table.columns().get(index);
            reader = new FieldReader(
                    index,
                    column,
                    dialect,
                    FieldDecoder.of(name, column.sourceType(), dialect, encodings.get(index), settled),
                    ColumnReaders.of(table, column, zone),
                    settled.about(name, "unmarked"));
            if (plan.size() < MAX_READERS) {
                plan.put(name, reader);
            }
        }
        return reader;
    }

    /** @param now the time for a column whose default is the current one */
    Row row(Map<?, ?> fields, Dialect dialect, LeftOut leftOut, Instant now) {
        @Nullable Object[] given = new Object[table.columns().size()];
        boolean[] met = new boolean[given.length];
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            FieldReader reader = reader(field.getKey(), dialect);
            if (reader == null) {
                requireIgnored(field.getKey().toString(), fields);
            } else if (met[reader.index()]) {
                throw new UnfitException("two of its fields stand for column "
                        + reader.column().sourceName() + ". Have the producer send one of them");
            } else {
                met[reader.index()] = true;
                given[reader.index()] = read(reader, field.getValue(), leftOut);
            }
        }
        @Nullable Object[] values = new Object[given.length];
        for (int index = 0; index < values.length; index++) {
            Column column = table.columns().get(index);
            if (column.sourceType().isDerived()) {
                values[index] = index == 0 ? null : UtcOffsetType.of(given[index - 1]);
            } else {
                values[index] = FieldReader.accept(column, met[index] ? given[index] : byDefault(index, now));
            }
        }
        return Row.of(values);
    }

    private @Nullable Object read(FieldReader reader, @Nullable Object field, LeftOut leftOut) {
        if (field != null) {
            return placeholders.matches(field) ? leftOut.value(reader) : reader.convert(field);
        }
        leftOut.requireNullIsMeant(reader);
        return null;
    }

    private void requireIgnored(String name, Map<?, ?> fields) {
        if (indexOf(name) == UNKNOWN) {
            throw new UnfitException.ForDefinition("the field " + Formats.excerpt(name, 60) + " is no column: "
                    + (fields.containsKey("op") && fields.containsKey("after")
                            ? "if this is Debezium's envelope, set `format: debezium`"
                            : "add it in Snowflake before the migration ends, or list it under `ignoreFields`")
                    + " and run `thaw init`");
        }
    }

    private @Nullable Object byDefault(int index, Instant now) {
        ColumnDefault found = defaults.get(index);
        return found == null || found.sql().equalsIgnoreCase("NULL")
                ? null
                : found.at(now)
                        .orElseThrow(() -> new UnfitException(
                                "it lacks column " + found.column().sourceName()
                                        + ", whose default only Snowflake can work out. Have the producer send it"));
    }

    /** One column's value. Null if the fields do not have it, have a placeholder for it, or have one that does not fit. */
    @Nullable
    Object value(Map<?, ?> fields, int column, Dialect dialect) {
        try {
            return valueOrRefusal(fields, column, dialect);
        } catch (UnfitException e) {
            return null;
        }
    }

    private @Nullable Object valueOrRefusal(Map<?, ?> fields, int column, Dialect dialect) {
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            FieldReader reader = reader(field.getKey(), dialect);
            if (reader != null && reader.index() == column) {
                Object value = field.getValue();
                return value == null || placeholders.matches(value)
                        ? null
                        : FieldReader.accept(reader.column(), reader.convert(value));
            }
        }
        return null;
    }

    /** Empty if a column of the key is missing. A sorting value that is missing or does not fit is left to the sweep. */
    Optional<Identity> identity(Map<?, ?> fields, Dialect dialect) {
        List<@Nullable Object> values =
                Arrays.asList(new Object[table.identity().size()]);
        for (int slot = 0; slot < values.size(); slot++) {
            int column = table.identity().get(slot);
            values.set(
                    slot,
                    table.key().contains(column)
                            ? valueOrRefusal(fields, column, dialect)
                            : value(fields, column, dialect));
        }
        return Optional.of(table.withPlaceholders(values))
                .filter(identity -> !identity.values().contains(null));
    }
}
