package dev.thaw.model.type;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Every type that Thaw moves, by its name in Snowflake. */
public final class ColumnTypes {
    private static final Pattern SYNTAX = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,\\s*(\\d+))?\\))?(?: COLLATE .*)?");

    /** Each with the size and the scale that it has when it is written without arguments. */
    private static final Map<String, Family> ALL = Map.ofEntries(
            entry("NUMBER", new Family(38, 0, type -> new NumberType(type.size(), type.scale()))),
            entry("FLOAT", new Family(0, 0, type -> new FloatType())),
            entry("VARCHAR", new Family(16_777_216, 0, type -> new VarcharType(type.size()))),
            entry("BINARY", new Family(8_388_608, 0, type -> new BinaryType(type.size()))),
            entry("BOOLEAN", new Family(0, 0, type -> new BooleanType())),
            entry("DATE", new Family(0, 0, type -> new DateType())),
            entry("TIME", new Family(0, 9, type -> new TimeType(type.scale()))),
            entry("TIMESTAMP_NTZ", new Family(0, 9, type -> new TimestampType(type.kind(), type.scale()))),
            entry("TIMESTAMP_LTZ", new Family(0, 9, type -> new TimestampType(type.kind(), type.scale()))),
            entry("TIMESTAMP_TZ", new Family(0, 9, type -> new TimestampType(type.kind(), type.scale()))),
            entry("VARIANT", new Family(0, 0, type -> new JsonType(type.kind()))),
            entry("OBJECT", new Family(0, 0, type -> new JsonType(type.kind()))),
            entry("ARRAY", new Family(0, 0, type -> new JsonType(type.kind()))),
            entry("UUID", new Family(0, 0, type -> new UuidType())),
            entry("GEOGRAPHY", new Family(0, 0, type -> new GeospatialType(type.kind()))),
            entry("GEOMETRY", new Family(0, 0, type -> new GeospatialType(type.kind()))));

    private record Family(int size, int scale, Function<ColumnType.Stored, ColumnType> factory) {}

    private ColumnTypes() {}

    /** A type of each kind. */
    public static List<ColumnType> examples() {
        return Stream.concat(
                        Stream.concat(ALL.keySet().stream(), Stream.of("VECTOR(FLOAT, 3)", "MAP(VARCHAR, NUMBER)"))
                                .map(name -> parse(name).orElseThrow()),
                        Stream.of(new RowIdType(), new UtcOffsetType("SEEN")))
                .toList();
    }

    static Optional<ColumnType> parse(String text) {
        Matcher parts = SYNTAX.matcher(text);
        Family family = parts.matches() ? ALL.get(parts.group(1)) : null;
        if (family == null) {
            return VectorType.parse(text).or(() -> StructuredType.parse(text));
        }
        // A type without a size has its scale as its first argument.
        int size = argument(parts, 2, family.size);
        int scale = argument(parts, family.size == 0 ? 2 : 3, family.scale);
        return Optional.of(of(new ColumnType.Stored(parts.group(1), size, scale, null)));
    }

    private static int argument(Matcher parts, int group, int otherwise) {
        return parts.group(group) == null ? otherwise : Integer.parseInt(parts.group(group));
    }

    static ColumnType of(ColumnType.Stored stored) {
        return switch (stored.kind()) {
            case RowIdType.KIND -> new RowIdType();
            case UtcOffsetType.KIND -> new UtcOffsetType(stored.requireDetail());
            default ->
                stored.detail() != null
                        ? parse(stored.requireDetail()).orElseThrow()
                        : requireNonNull(ALL.get(stored.kind()), stored.kind())
                                .factory
                                .apply(stored);
        };
    }
}
