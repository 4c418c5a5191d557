package dev.thaw.relay.format;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.Values;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads values for columns of dates and times. As Snowflake's loaders do, it cuts digits and drops an offset that the column lacks. */
final class TimeReaders {
    private static final Pattern INFINITY = Pattern.compile("(?i)([+-]|positive_|negative_)?infinity");

    private TimeReaders() {}

    static Object date(Object value) {
        if (Counts.isCount(value)) {
            return Counts.date(((Number) value).longValue());
        }
        TimeText parts = parts(value);
        return parts == null || parts.date() == null ? value : parts.date();
    }

    static Object time(Object value, int scale) {
        TimeText parts = parts(value);
        return parts == null ? value : cut(parts.time(), scale);
    }

    /** @param zone that of a text with no offset. Where the clocks go back, the earlier of the two times counts */
    static Object timestamp(Object value, TimestampType type, ZoneId zone) {
        TimeText parts = parts(value);
        if (parts == null || parts.date() == null) {
            return value;
        }
        LocalDateTime local = parts.date().atTime(cut(parts.time(), type.scale()));
        return type.hasZone() ? local.atZone(requireNonNullElse(parts.offset(), zone)) : local;
    }

    private static LocalTime cut(LocalTime time, int scale) {
        return time.minusNanos(time.get(NANO_OF_SECOND) % Values.powerOfTen(9 - scale));
    }

    private static @Nullable TimeText parts(Object value) {
        if (value instanceof String text) {
            TimeText parts = TimeText.parse(text);
            if (parts == null && INFINITY.matcher(text).matches()) {
                throw new UnfitException(Counts.INFINITY);
            }
            return parts;
        } else if (value instanceof Instant instant) {
            OffsetDateTime time = instant.atOffset(ZoneOffset.UTC);
            return new TimeText(time.toLocalDate(), time.toLocalTime(), ZoneOffset.UTC);
        } else if (value instanceof LocalDate date) {
            return new TimeText(date, LocalTime.MIDNIGHT, ZoneOffset.UTC);
        } else if (value instanceof LocalTime time) {
            return new TimeText(null, time, ZoneOffset.UTC);
        }
        return value instanceof Map<?, ?> fields ? structured(fields) : null;
    }

    /** Debezium's {@code time.precision.mode=structured}. Other objects spell their fields otherwise, and must not lose them. */
    private static @Nullable TimeText structured(Map<?, ?> fields) {
        if (fields.get("specialValue") != null) {
            throw new UnfitException(Counts.INFINITY);
        }
        boolean hasDate = fields.get("year") != null && fields.containsKey("specialValue");
        boolean hasTime = fields.get("hour") != null && fields.containsKey("nanos");
        if (!hasDate && !hasTime) {
            return null;
        }
        return new TimeText(
                fields.get("year") == null
                        ? null
                        : LocalDate.of(number(fields, "year"), number(fields, "month"), number(fields, "day")),
                LocalTime.of(
                        number(fields, "hour"),
                        number(fields, "minute"),
                        number(fields, "second"),
                        number(fields, "nanos")),
                ZoneOffset.ofTotalSeconds(number(fields, "offsetSeconds")));
    }

    private static int number(Map<?, ?> fields, String name) {
        return fields.get(name) == null ? 0 : Integer.parseInt(String.valueOf(fields.get(name)));
    }
}
