package dev.thaw.model.type;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;

import dev.thaw.model.type.TargetType.Kind;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import org.jspecify.annotations.Nullable;

/** Any of the three timestamps. A value is an {@link Instant}, with TIMESTAMP_NTZ read as UTC. */
public record TimestampType(String kind, int scale) implements ColumnType {
    public boolean hasZone() {
        return !kind.equals("TIMESTAMP_NTZ");
    }

    @Override
    public @Nullable Object coerce(Object given) {
        if (given instanceof String text) {
            return fromText(text);
        } else if (given instanceof LocalDateTime local && !hasZone()) {
            return local.toInstant(ZoneOffset.UTC);
        } else if (given instanceof OffsetDateTime || given instanceof ZonedDateTime) {
            return Instant.from((TemporalAccessor) given);
        }
        return given instanceof Instant ? given : null;
    }

    public boolean hasOffset() {
        return kind.equals("TIMESTAMP_TZ");
    }

    @Override
    public Object fromText(String text) {
        Object time = parse(text);
        return time instanceof OffsetDateTime zoned
                ? zoned.toInstant()
                : ((LocalDateTime) time).toInstant(ZoneOffset.UTC);
    }

    /** Reads any ISO form. It may have a space for its T, and an offset. */
    static Object parse(String text) {
        TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parse(text.replace(' ', 'T'));
        // `parseBest` would find out by an exception, which costs many times the parsing.
        return parsed.isSupported(OFFSET_SECONDS) ? OffsetDateTime.from(parsed) : LocalDateTime.from(parsed);
    }

    @Override
    public boolean holds(Object value) {
        return Values.isInYears(value, 1, 10_000) && Values.hasScale(((Instant) value).get(NANO_OF_SECOND), scale);
    }

    @Override
    public String defaultTarget() {
        return "DateTime64(" + scale + ")";
    }

    @Override
    public boolean canBeStoredAs(TargetType target) {
        return target.is(Kind.DATETIME, Kind.DATETIME64, Kind.STRING);
    }

    @Override
    public boolean fitsIn(TargetType target, boolean allYears, Object value) {
        return target.holdsTime(value, allYears);
    }

    @Override
    public boolean isTimestamp() {
        return true;
    }

    @Override
    public Object placeholder() {
        return Instant.EPOCH;
    }

    @Override
    public String toString() {
        return kind + "(" + scale + ")";
    }
}
