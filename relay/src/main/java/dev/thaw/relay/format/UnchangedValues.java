package dev.thaw.relay.format;

import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.GeospatialType;
import java.util.List;
import java.util.Objects;

/** What one field has shown of how Debezium sends a large value that did not change: as a placeholder, or as null. */
final class UnchangedValues {
    private final Dialect dialect;
    private final boolean isArrayOrShape;
    private final Settled.Question asNull;
    private final Settled.Question asPlaceholder;

    UnchangedValues(String field, ColumnType type, Dialect dialect, Settled settled) {
        this.dialect = dialect;
        this.isArrayOrShape = type.kind().equals("ARRAY") || type instanceof GeospatialType;
        this.asNull = settled.about(field, "unmarked");
        this.asPlaceholder = settled.about(field, "marked");
    }

    void note(Object value) {
        if (dialect.isDebezium() && Placeholders.isLargeAndHasNone(value)) {
            asNull.affirm();
        } else if (dialect == Dialect.DEBEZIUM_WITH_SCHEMA
                && value instanceof List<?> elements
                && elements.stream().filter(Objects::nonNull).limit(1).anyMatch(UnchangedValues::isTextOrInteger)) {
            notePlaceholder();
        }
    }

    /** JSON has a float that is not finite as text. */
    private static boolean isTextOrInteger(Object element) {
        return element instanceof String text ? ColumnReaders.notFinite(text) == null : Counts.isCount(element);
    }

    void notePlaceholder() {
        if (isArrayOrShape) {
            asPlaceholder.affirm();
        }
    }

    /**
     * A field need not have had a large value, since its row may have got one before the handover. An update with a {@code before}
     * comes from a table whose log has whole rows.
     */
    boolean mayBeNullIn(Event event) {
        return asNull.isSo()
                || (isArrayOrShape && dialect.isDebezium() && event.before().isEmpty() && !asPlaceholder.isSo());
    }
}
