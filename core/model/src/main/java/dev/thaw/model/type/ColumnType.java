package dev.thaw.model.type;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Snowflake column type: the one Java form of its values, which values it holds, and where they may go in ClickHouse.
 * Each type also has a mapping in the wire format and in each warehouse's module.
 */
public interface ColumnType {
    /** Reads a type as {@code DESCRIBE TABLE} prints it. Empty if Thaw cannot move it. */
    static Optional<ColumnType> parse(String text) {
        return ColumnTypes.parse(text);
    }

    /** Snowflake's name for the type. Its {@code toString} is that name with the arguments. */
    default String kind() {
        return toString().replaceFirst("\\(.*", "");
    }

    /** The precision of a number, or the greatest length of text or bytes. */
    default int size() {
        return 0;
    }

    /** The digits after the point, of a number or of a second. */
    default int scale() {
        return 0;
    }

    /**
     * Brings a value from an application or from Avro into the type's Java form, without changing what it means.
     *
     * @return null if values of that class are never of this type
     * @throws RuntimeException one of those that {@link Column#accept} explains, if this value has no such form
     */
    @Nullable
    Object coerce(Object given);

    /** Reads back what {@link Values#text} wrote. */
    Object fromText(String text);

    /** Whether Snowflake holds the value exactly. */
    default boolean holds(Object value) {
        return true;
    }

    /** Whether it holds every value of another type, in the same form. */
    default boolean covers(ColumnType other) {
        return kind().equals(other.kind())
                && (equals(other) || (canGrow() && scale() == other.scale() && size() >= other.size()));
    }

    /** Whether Snowflake can give a column of this type a greater size. */
    default boolean canGrow() {
        return false;
    }

    /** A value that fits every target type, for a type that {@link #comparesAlike}. */
    default Object placeholder() {
        return fromText("0");
    }

    /** The one spelling of all values that mean the same. */
    default Object normalize(Object value) {
        return value;
    }

    /** The ClickHouse type of a column for which the config names none. */
    default String defaultTarget() {
        return "String";
    }

    /** Whether values can be stored in a ClickHouse type at all. Each must still {@linkplain #fitsIn fit}. */
    default boolean canBeStoredAs(TargetType target) {
        return target.isString();
    }

    /** @param allYears see {@link Column} */
    default boolean fitsIn(TargetType target, boolean allYears, Object value) {
        return true;
    }

    /** Whether a value is any text, which may often repeat. */
    default boolean isText() {
        return false;
    }

    /** Whether both warehouses agree on which values are equal, as they must for a key. */
    default boolean comparesAlike() {
        return true;
    }

    default boolean isTimestamp() {
        return false;
    }

    /** A date or a timestamp. */
    default boolean isCalendar() {
        return isTimestamp();
    }

    default boolean isJson() {
        return false;
    }

    /** Whether a value can hold more in Snowflake than its Java form does. */
    default boolean canBeInexact() {
        return isJson();
    }

    /** Whether Thaw adds columns of this type, which Snowflake's table does not have. */
    default boolean isDerived() {
        return false;
    }

    /**
     * A type as the control log holds it.
     *
     * @param detail what a size and a scale cannot say, such as the type of the elements
     */
    record Stored(
            String kind,
            int size,
            int scale,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String detail) {
        String requireDetail() {
            return requireNonNull(detail, kind);
        }
    }

    @JsonValue
    default Stored stored() {
        return new Stored(kind(), size(), scale(), null);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static ColumnType of(Stored stored) {
        return ColumnTypes.of(stored);
    }
}
