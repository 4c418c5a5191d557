package dev.thaw.model.type;

import dev.thaw.core.table.UnfitException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import org.jspecify.annotations.Nullable;

/**
 * The offset of a TIMESTAMP_TZ, which ClickHouse keeps in the next column. A value is a {@link Long}: minutes ahead of UTC.
 *
 * @param timestamp that column's name in Snowflake
 */
public record UtcOffsetType(String timestamp) implements ColumnType {
    static final String KIND = "UTC_OFFSET";
    private static final int MAX_MINUTES = 18 * 60;

    /**
     * The offset in a timestamp that an application gave, if it has one.
     *
     * @throws UnfitException if it is not in whole minutes
     */
    public static @Nullable Long of(@Nullable Object given) {
        Object time = given instanceof String text ? TimestampType.parse(text) : given;
        if (!(time instanceof OffsetDateTime || time instanceof ZonedDateTime)) {
            return null;
        }
        long seconds = ((TemporalAccessor) time).getLong(ChronoField.OFFSET_SECONDS);
        if (seconds % 60 != 0) {
            throw new UnfitException("the offset of " + time + " is not in whole minutes");
        }
        return seconds / 60;
    }

    /** What a clock with this offset shows at an instant. */
    public static OffsetDateTime at(Instant instant, long minutes) {
        return instant.atOffset(ZoneOffset.ofTotalSeconds(Math.toIntExact(minutes * 60)));
    }

    @Override
    public @Nullable Object coerce(Object given) {
        return given instanceof Long || given instanceof Integer ? ((Number) given).longValue() : null;
    }

    @Override
    public Object fromText(String text) {
        return Long.valueOf(text);
    }

    @Override
    public boolean holds(Object value) {
        return (Long) value >= -MAX_MINUTES && (Long) value <= MAX_MINUTES;
    }

    @Override
    public String defaultTarget() {
        return "Int16";
    }

    @Override
    public boolean isDerived() {
        return true;
    }

    @Override
    public Stored stored() {
        return new Stored(KIND, 0, 0, timestamp);
    }

    @Override
    public String toString() {
        return KIND;
    }
}
