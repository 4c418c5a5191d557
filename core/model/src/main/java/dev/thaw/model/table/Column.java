package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.core.table.UnfitException;
import dev.thaw.model.Formats;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.Values;
import java.time.DateTimeException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column on both sides.
 *
 * @param nullable whether Snowflake allows NULL in it
 * @param allYears whether the ClickHouse server shows a DateTime64 outside the years 1900 to 2299 as it is
 */
public record Column(
        String sourceName,
        ColumnType sourceType,
        boolean nullable,
        String targetName,
        TargetType targetType,
        boolean allYears,

        @JsonInclude(value = JsonInclude.Include.CUSTOM, valueFilter = Column.NoLineage.class)
        Lineage lineage) {

    /** Keeps an empty lineage out of the control log. */
    static final class NoLineage {
        @Override
        public boolean equals(@Nullable Object lineage) {
            return Lineage.NONE.equals(lineage);
        }

        @Override
        public int hashCode() {
            return Lineage.NONE.hashCode();
        }
    }

    @SuppressWarnings("ConstantValue") // See NoLineage.
    public Column {
        lineage = requireNonNullElse(lineage, Lineage.NONE);
    }

    public Column(
            String sourceName,
            ColumnType sourceType,
            boolean nullable,
            String targetName,
            TargetType targetType,
            boolean allYears) {
        this(sourceName, sourceType, nullable, targetName, targetType, allYears, Lineage.NONE);
    }

    /** A column that no config has shaped. It has the default type in ClickHouse. */
    public static Column plain(String sourceName, ColumnType type, boolean nullable, String targetName) {
        return new Column(sourceName, type, nullable, targetName, TargetType.defaultFor(type), false);
    }

    public boolean acceptsNull() {
        return nullable && targetType.holdsNull();
    }

    /** Whether Snowflake's table has it. */
    public boolean isInSource() {
        return !sourceType.isDerived() && !lineage.dropped();
    }

    /** The column's name in Avro. */
    public String field() {
        return field(targetName);
    }

    private static String field(String name) {
        String ascii = Identifiers.ascii(name);
        return Character.isDigit(ascii.charAt(0)) ? "_" + ascii : ascii;
    }

    /** The names that it has in older Avro schemas. */
    public List<String> formerFields() {
        return lineage.formerTargetNames().stream().map(Column::field).toList();
    }

    /** Every name that it has had in either warehouse. */
    public List<String> formerNames() {
        return Stream.concat(lineage.formerSourceNames().stream(), lineage.formerTargetNames().stream())
                .toList();
    }

    /** The value for a record that was written without the column. */
    public @Nullable Object fill() {
        return lineage.fill() == null ? null : sourceType.fromText(lineage.fill());
    }

    /** Whether two values mean the same. JSON may differ in spacing and key order, zero in its sign, and a dropped column at will. */
    public boolean same(@Nullable Object one, @Nullable Object other) {
        return lineage.dropped()
                || Objects.equals(one, other)
                || (one != null && other != null && sourceType.normalize(one).equals(sourceType.normalize(other)));
    }

    /**
     * Turns what a producer gave into the value's one form.
     *
     * @throws UnfitException unless both warehouses can hold it exactly
     */
    public @Nullable Object accept(@Nullable Object given) {
        Object value = given == null ? null : coerce(given);
        check(value);
        return value;
    }

    private Object coerce(Object given) {
        Object value;
        try {
            value = sourceType.coerce(given);
        } catch (UnfitException e) {
            throw unfit(given, e.getMessage());
        } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
            throw unfit(given, "does not fit " + sourceType);
        }
        if (value == null) {
            throw unfit(given, "is no " + sourceType);
        }
        return value;
    }

    /** Whether both warehouses hold the value exactly. Nothing is ever clamped, rounded or zeroed to fit. */
    public boolean fits(@Nullable Object value) {
        return value == null
                ? acceptsNull()
                : sourceType.holds(value) && sourceType.fitsIn(targetType, allYears, value);
    }

    /** @throws UnfitException naming the column and the value, unless it {@link #fits} */
    public void check(@Nullable Object value) {
        if (fits(value)) {
            return;
        } else if (value instanceof String text && Values.hasHalfCharacter(text)) {
            throw new UnfitException(complaint(value, "has half of a character, such as an emoji that was cut in two"));
        }
        throw value == null
                ? new UnfitException.ForDefinition("column " + sourceName + ": NULL does not fit "
                        + (nullable ? targetType : sourceType + " NOT NULL"))
                : unfit(value, "does not fit " + (sourceType.holds(value) ? targetType : sourceType));
    }

    public Column withTargetType(TargetType type) {
        return new Column(sourceName, sourceType, nullable, targetName, type, allYears, lineage);
    }

    Column withLineage(Lineage next) {
        return new Column(sourceName, sourceType, nullable, targetName, targetType, allYears, next);
    }

    private UnfitException unfit(Object value, String complaint) {
        return new UnfitException.ForDefinition(complaint(value, complaint));
    }

    /** Names the column and the value in front of what is wrong with it. */
    public String complaint(Object value, String fault) {
        return "column " + sourceName + ": " + Formats.excerpt(Values.describe(value), 60) + " " + fault;
    }
}
