package dev.thaw.protocol.wire;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.version.Change;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads changes that were written with one schema, matching its fields to the table's columns by name. */
final class ChangeReader {
    private final Table table;
    private final List<Part> parts = new ArrayList<>();

    /** @param slot where the value goes, or -1 if it is ignored */
    private record Field(ValueReader reader, @Nullable Column column, int slot) {}

    /**
     * {@code before} or {@code after}. It is a union if it has more than one branch.
     *
     * @param fills for each slot, the value if the schema lacks it
     */
    private record Part(
            boolean before,
            int branches,
            int presentBranch,
            List<@Nullable Object> fills,
            List<Field> fields,
            @Nullable String lacks) {}

    /** @throws UnfitException if no record of this schema could be stored */
    ChangeReader(Table table, Schema schema) {
        this.table = table;
        if (schema.getType() != Schema.Type.RECORD) {
            throw notAChange();
        }
        for (Schema.Field field : schema.getFields()) {
            boolean before = field.name().equals(ChangeEncoder.BEFORE);
            if (!before && !field.name().equals(ChangeEncoder.AFTER)) {
                throw notAChange();
            }
            parts.add(part(before, field.schema()));
        }
    }

    private static UnfitException notAChange() {
        return new UnfitException("its schema is not a record of `before` and `after`: see docs/producers.md");
    }

    private Part part(boolean before, Schema schema) {
        List<Schema> branches = schema.isUnion() ? schema.getTypes() : List.of(schema);
        List<Schema> present = branches.stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        if (present.size() != 1 || present.get(0).getType() != Schema.Type.RECORD) {
            throw notAChange();
        }
        Schema record = present.get(0);
        List<Column> wanted = before ? table.identityColumns() : table.columns();
        List<String> names =
                wanted.stream().map(column -> fieldOf(column, record)).toList();
        List<Field> fields = new ArrayList<>();
        for (Schema.Field field : record.getFields()) {
            int slot = names.indexOf(field.name());
            if (slot < 0 && !before && !table.ignoreFields().contains(field.name())) {
                if (table.skipped().stream().anyMatch(field.name()::equalsIgnoreCase)) {
                    throw ThawException.refused(
                            table + ": records carry the field " + field.name()
                                    + ", which is skipped. Take it out of the producer's"
                                    + " schema. To go on without its values, list it under `ignoreFields` and run `thaw init`.");
                }
                // Most likely a column that is being added, so the record waits for it and is not given up on.
                throw ThawException.refused(
                        table + ": records carry the field " + field.name()
                                + ", which is not a column. Add the column in Snowflake, which Thaw follows until the migration ends, or list the field under `ignoreFields` and run `thaw init`.");
            }
            fields.add(
                    slot < 0
                            ? new Field(ValueSkipper.of(field.schema()), null, slot)
                            : new Field(ValueReader.of(field.schema()), wanted.get(slot), slot));
        }
        String lacks = IntStream.range(0, wanted.size())
                .filter(i -> record.getField(names.get(i)) == null)
                .filter(i -> before ? table.key().contains(table.identity().get(i)) : !mayLack(i))
                .mapToObj(names::get)
                .findFirst()
                .orElse(null);
        List<@Nullable Object> fills =
                wanted.stream().<@Nullable Object>map(Column::fill).toList();
        return new Part(before, schema.isUnion() ? branches.size() : 0, branches.indexOf(record), fills, fields, lacks);
    }

    /** What the schema calls the column, which may have been renamed since. */
    private static String fieldOf(Column column, Schema record) {
        return record.getField(column.field()) != null
                ? column.field()
                : column.formerFields().stream()
                        .filter(name -> record.getField(name) != null)
                        .findFirst()
                        .orElse(column.field());
    }

    private boolean mayLack(int index) {
        Column column = table.columns().get(index);
        // The bridge's older rows of a mirrored table are repaired once the column is there.
        return !column.isInSource()
                || (table.isOptional(index)
                        && (column.acceptsNull() || column.fill() != null || table.writers() == Writers.SNOWFLAKE));
    }

    /** @param writer where the change was made. Snowflake's own JSON text is stored as it is */
    Change read(AvroInput in, Writers writer) {
        Identity before = null;
        Row after = null;
        for (Part part : parts) {
            if (part.branches == 0 || in.readIndex(part.branches) == part.presentBranch) {
                List<@Nullable Object> values = values(part, in, writer);
                before = part.before ? new Identity(values) : before;
                after = part.before ? after : new Row(values);
            }
        }
        if (before == null && after == null) {
            throw new UnfitException("it has neither `before` nor `after`");
        }
        if (before != null && table.hasKey() && before.values().contains(null)) {
            // Written before a rebuild, it lacks a sorting column. The sweep finds the row.
            boolean sameKey = after != null && table.keyOf(before).equals(table.keyOf(table.identityOf(after)));
            before = sameKey ? null : table.withPlaceholders(before.values());
        }
        return new Change(before, after);
    }

    private static List<@Nullable Object> values(Part part, AvroInput in, Writers writer) {
        if (part.lacks != null) {
            throw new UnfitException.ForDefinition(
                    "it lacks the field " + part.lacks + ", and neither warehouse fills in a default");
        }
        @Nullable Object[] values = part.fills.toArray(new Object[0]);
        for (Field field : part.fields) {
            Column column = field.column;
            if (column == null) {
                field.reader.read(in);
                continue;
            }
            Object value;
            try {
                value = field.reader.read(in);
            } catch (DateTimeException | ArithmeticException e) {
                throw new UnfitException("column " + column.sourceName() + ": " + e.getMessage());
            }
            ColumnType type = column.sourceType();
            boolean asItIs = (value == null && type.isDerived()) || (writer == Writers.SNOWFLAKE && type.isJson());
            boolean filled = value == null && !column.acceptsNull() && values[field.slot] != null;
            if (!filled) {
                values[field.slot] = asItIs ? value : column.accept(value);
            }
        }
        return Arrays.asList(values);
    }
}
