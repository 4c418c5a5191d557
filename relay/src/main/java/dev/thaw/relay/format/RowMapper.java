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
import dev.thaw.model.type.UtcOffsetType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Matches a record's fields to a table's columns, and fills in those that it lacks. It keeps a plan for each dialect: a reader for each
 * field that has been met. Not safe for several threads.
 */
final class RowMapper {
    /** A name can be spelt in many ways. */
    private static final int MAX_READERS = 10_000;

    private final Table table;
    private final Settled settled;
    private final ZoneId zone;
    private final Placeholders placeholders;
    private final FieldNames names;
    private final ConnectorShape shape;
    private final Map<Integer, ColumnDefault> defaults = new HashMap<>();
    private final Map<Dialect, Map<String, FieldReader>> plans = new EnumMap<>(Dialect.class);

    RowMapper(Table table, TopicFeed feed, FieldNames names, ConnectorShape shape, Settled settled) {
        this.names = names;
        this.shape = shape;
        this.table = table;
        this.settled = settled;
        this.zone = requireNonNullElse(feed.topic().timezone(), ZoneOffset.UTC);
        this.placeholders = new Placeholders(feed.topic().placeholder());
        for (Column column : table.sourceColumns()) {
            Optional.ofNullable(feed.defaults().get(column.sourceName()))
                    .ifPresent(sql -> defaults.put(table.columns().indexOf(column), new ColumnDefault(column, sql)));
        }
    }

    /** Null for a field that is no column. */
    private @Nullable FieldReader reader(Object field, Dialect dialect) {
        Map<String, FieldReader> plan = plans.computeIfAbsent(dialect, first -> new HashMap<>());
        String name = field.toString();
        FieldReader reader = plan.get(name);
        if (reader == null && names.isColumn(name)) {
            int index = names.indexOf(name);
            Column column = table.columns().get(index);
            reader = new FieldReader(
                    index,
                    column,
                    FieldDecoder.of(name, column.sourceType(), dialect, names.encodingOf(name), settled),
                    ColumnReaders.of(table, column, shape, zone),
                    new UnchangedValues(name, column.sourceType(), dialect, settled));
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
        if (names.indexOf(name) == FieldNames.UNKNOWN) {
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
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            FieldReader reader = reader(field.getKey(), dialect);
            if (reader != null && reader.index() == column) {
                return valueIfFit(reader, field.getValue());
            }
        }
        return null;
    }

    private @Nullable Object valueIfFit(FieldReader reader, @Nullable Object field) {
        try {
            return valueOrRefusal(reader, field);
        } catch (UnfitException e) {
            return null;
        }
    }

    private @Nullable Object valueOrRefusal(FieldReader reader, @Nullable Object field) {
        return field == null || placeholders.matches(field)
                ? null
                : FieldReader.accept(reader.column(), reader.convert(field));
    }

    /** Empty if a column of the key is missing. A sorting value that is missing or does not fit is left to the sweep. */
    Optional<Identity> identity(Map<?, ?> fields, Dialect dialect) {
        List<Integer> columns = table.identity();
        List<@Nullable Object> values = Arrays.asList(new Object[columns.size()]);
        BitSet met = new BitSet();
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            FieldReader reader = reader(field.getKey(), dialect);
            int slot = reader == null ? -1 : columns.indexOf(reader.index());
            if (reader != null && slot >= 0 && !met.get(slot)) {
                met.set(slot);
                values.set(
                        slot,
                        table.key().contains(reader.index())
                                ? valueOrRefusal(reader, field.getValue())
                                : valueIfFit(reader, field.getValue()));
                if (met.cardinality() == columns.size()) {
                    break;
                }
            }
        }
        return Optional.of(table.withPlaceholders(values))
                .filter(identity -> !identity.values().contains(null));
    }
}
