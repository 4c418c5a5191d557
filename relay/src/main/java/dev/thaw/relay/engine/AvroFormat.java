package dev.thaw.relay.engine;

import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static dev.thaw.clickhouse.ClickHouseSql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.BooleanType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.GeospatialType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.VarcharType;
import dev.thaw.model.type.VectorType;
import dev.thaw.relay.format.FieldNames;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads each field in the type that the topic's schemas give it. The engine's own conversions to another type would wrap an integer, or
 * take milliseconds for microseconds.
 */
final class AvroFormat implements EngineFormat {
    private final URI registry;
    private final List<String> declarations = new ArrayList<>();
    private final Map<Column, Field> fields = new LinkedHashMap<>();

    /** @param text has {@code %1$s} for the field */
    private record Reading(
            String name, String type, String text, @Nullable Encoding encoding) {}

    private AvroFormat(URI registry) {
        this.registry = registry;
    }

    /** Empty if the engine cannot read records of all these schemas exactly. */
    static Optional<EngineFormat> of(
            List<Schema> schemas, List<Column> columns, FieldNames names, Predicate<Column> hasDefault, URI registry) {
        if (schemas.isEmpty()
                || !schemas.stream()
                        .allMatch(schema -> schema.getType() == Schema.Type.RECORD
                                && schema.getFields().stream()
                                        .noneMatch(field -> names.indexOf(field.name()) == FieldNames.UNKNOWN))) {
            return Optional.empty();
        }
        AvroFormat format = new AvroFormat(registry);
        for (Column column : columns) {
            List<Schema.Field> met = schemas.stream()
                    .flatMap(schema -> schema.getFields().stream())
                    .filter(field -> names.indexOf(field.name()) == names.indexOf(column))
                    .toList();
            // A field that comes later is read if it is a string, and fails the engine otherwise.
            List<Optional<Reading>> readings = met.isEmpty()
                    ? List.of(Optional.of(new Reading(column.targetName(), "Nullable(String)", "%1$s", null)))
                    : met.stream()
                            .map(field -> reading(field, column.sourceType()))
                            .distinct()
                            .toList();
            boolean nullable = met.stream().anyMatch(field -> field.schema().isNullable());
            // The engine gives NULL for a null and for a missing field alike.
            if (readings.size() > 1
                    || readings.get(0).isEmpty()
                    || (nullable && met.size() < schemas.size() && hasDefault.test(column))) {
                return Optional.empty();
            }
            Reading reading = readings.get(0).orElseThrow();
            String name = quote(reading.name);
            String text = reading.text.formatted(name);
            format.declarations.add(name + " " + reading.type);
            format.fields.put(
                    column,
                    new Field(
                            text,
                            nullable ? "0" : "isNull(" + text + ")",
                            reading.type.contains("Int64") ? "1" : "0",
                            reading.encoding == null ? names.encodingOf(column) : reading.encoding));
        }
        return Optional.of(format);
    }

    private static Optional<Reading> reading(Schema.Field field, ColumnType type) {
        List<Schema> branches = field.schema().isUnion()
                ? field.schema().getTypes().stream()
                        .filter(branch -> !branch.isNullable())
                        .toList()
                : List.of(field.schema());
        if (branches.size() != 1
                || type.isJson()
                || String.valueOf(branches.get(0).getProp("connect.name")).startsWith("io.debezium")) {
            return Optional.empty();
        }
        Schema schema = branches.get(0);
        String name = field.name();
        String logical = requireNonNullElse(schema.getProp("logicalType"), "");
        boolean numeric = type instanceof NumberType || type instanceof FloatType;
        Reading count = new Reading(name, "Nullable(Int64)", "toString(%1$s)", null);
        return Optional.ofNullable(
                switch (schema.getType()) {
                    case STRING, ENUM -> new Reading(name, "Nullable(String)", "%1$s", null);
                    case BOOLEAN ->
                        numeric || type instanceof BooleanType || type instanceof VarcharType
                                ? scalar(name, "Bool")
                                : null;
                    case FLOAT -> numeric ? scalar(name, "Float32") : null;
                    case DOUBLE -> numeric ? scalar(name, "Float64") : null;
                    case INT, LONG ->
                        logical.isEmpty() || numeric || (logical.equals("date") && type instanceof DateType)
                                ? count
                                : time(count, logical, type);
                    case BYTES, FIXED ->
                        logical.equals("decimal") && numeric
                                ? scalar(
                                        name,
                                        "Decimal(%s, %s)"
                                                .formatted(
                                                        schema.getObjectProp("precision"),
                                                        requireNonNullElse(schema.getObjectProp("scale"), 0)))
                                : logical.isEmpty() ? bytes(name, type) : null;
                    case ARRAY ->
                        type instanceof VectorType vector
                                        && schema.getElementType().getType()
                                                == (vector.floats() ? Schema.Type.FLOAT : Schema.Type.INT)
                                ? new Reading(name, type.defaultTarget(), "nullIf(toString(%1$s), '[]')", null)
                                : null;
                    default -> null;
                });
    }

    private static Reading scalar(String name, String type) {
        return new Reading(name, "Nullable(" + type + ")", "toString(%1$s)", null);
    }

    private static @Nullable Reading time(Reading count, String logical, ColumnType type) {
        Encoding unit = Map.of(
                        "millis", Encoding.MILLISECONDS, "micros", Encoding.MICROSECONDS, "nanos", Encoding.NANOSECONDS)
                .get(logical.substring(logical.lastIndexOf('-') + 1));
        boolean fits = logical.startsWith("time-") ? type instanceof TimeType : type.isCalendar();
        return unit != null && fits ? new Reading(count.name, count.type, count.text, unit) : null;
    }

    private static @Nullable Reading bytes(String name, ColumnType type) {
        if (type instanceof BinaryType || type instanceof GeospatialType) {
            return new Reading(name, "Nullable(String)", "hex(%1$s)", Encoding.HEX);
        }
        return type instanceof VarcharType ? new Reading(name, "Nullable(String)", "%1$s", null) : null;
    }

    @Override
    public List<String> declarations() {
        return declarations;
    }

    @Override
    public String settings() {
        return "'AvroConfluent', input_format_avro_allow_missing_fields = 1, format_avro_schema_registry_url = "
                + literal(registry.toString());
    }

    @Override
    public List<String> prepared() {
        return List.of("*");
    }

    @Override
    public List<String> functions() {
        return List.of();
    }

    @Override
    public List<Requirement> requirements() {
        return List.of();
    }

    @Override
    public Field field(Column column) {
        return requireNonNull(fields.get(column));
    }
}
