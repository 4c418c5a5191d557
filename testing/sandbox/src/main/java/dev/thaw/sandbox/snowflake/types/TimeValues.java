package dev.thaw.sandbox.snowflake.types;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Times as integers. DuckDB has no type with both nanoseconds and the years 1 to 9999, but it has 128-bit integers.
 *
 * <ul>
 *   <li>{@code TIME}: nanoseconds since midnight.
 *   <li>{@code TIMESTAMP_NTZ}: nanoseconds since 1970 on the wall clock.
 *   <li>{@code TIMESTAMP_LTZ}: nanoseconds since 1970 in UTC.
 *   <li>{@code TIMESTAMP_TZ}: the same, followed by {@link #OFFSET_BITS} bits for the offset in minutes.
 * </ul>
 */
public final class TimeValues {
    public static final String AUTO = "AUTO";
    public static final int OFFSET_BITS = 12;

    /** Added to an offset to make it positive, as Snowflake's protocol also does. */
    public static final int OFFSET_BIAS = 1440;

    private static final BigInteger SECOND = BigInteger.valueOf(1_000_000_000);
    private static final Pattern EPOCH_SECONDS = Pattern.compile("-?\\d{1,11}");

    private TimeValues() {}

    public static ZoneId zone(String name) {
        try {
            return name.equals("UTC") ? ZoneOffset.UTC : ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new SnowflakeException("100098", "22000", "Unknown timezone: '" + name + "'");
        }
    }

    /** Reads a value of the given kind. A {@code DATE} comes back as its midnight. */
    public static BigInteger parse(String text, String format, ZoneId zone, Kind kind) {
        try {
            ZonedDateTime time = read(text.strip(), format, kind.hasZone() ? zone : ZoneOffset.UTC, kind);
            return switch (kind) {
                case TIME -> BigInteger.valueOf(time.toLocalTime().toNanoOfDay());
                case DATE -> nanos(time.toLocalDate().atStartOfDay().toInstant(ZoneOffset.UTC));
                case TIMESTAMP_NTZ -> nanos(time.toLocalDateTime().toInstant(ZoneOffset.UTC));
                case TIMESTAMP_LTZ -> nanos(time.toInstant());
                default -> withOffset(nanos(time.toInstant()), time.getOffset().getTotalSeconds() / 60);
            };
        } catch (DateTimeException e) {
            throw notRecognized(text, kind);
        }
    }

    /** Prints an instant as a clock shows it that is the given number of seconds ahead of UTC. */
    public static String print(BigInteger instant, int offsetSeconds, String format) {
        return TimeFormats.printer(format).format(instant(instant).atOffset(ZoneOffset.ofTotalSeconds(offsetSeconds)));
    }

    public static int offsetAtInstant(BigInteger instant, ZoneId zone) {
        return zone.getRules().getOffset(instant(instant)).getTotalSeconds();
    }

    public static BigInteger instantOfWallClock(BigInteger wallClock, ZoneId zone) {
        return nanos(LocalDateTime.ofInstant(instant(wallClock), ZoneOffset.UTC)
                .atZone(zone)
                .toInstant());
    }

    public static BigInteger withOffset(BigInteger instant, int offsetMinutes) {
        return instant.shiftLeft(OFFSET_BITS).add(BigInteger.valueOf((long) offsetMinutes + OFFSET_BIAS));
    }

    public static Instant instant(BigInteger nanos) {
        if (nanos.bitLength() < Long.SIZE) {
            return Instant.ofEpochSecond(0, nanos.longValue());
        }
        BigInteger[] parts = nanos.divideAndRemainder(SECOND);
        return Instant.ofEpochSecond(parts[0].longValueExact(), parts[1].longValue());
    }

    private static BigInteger nanos(Instant instant) {
        return BigInteger.valueOf(instant.getEpochSecond()).multiply(SECOND).add(BigInteger.valueOf(instant.getNano()));
    }

    private static ZonedDateTime read(String text, String format, ZoneId zone, Kind kind) {
        if (format.equalsIgnoreCase(AUTO) && EPOCH_SECONDS.matcher(text).matches()) {
            return Instant.ofEpochSecond(Long.parseLong(text)).atZone(zone);
        }
        TemporalAccessor parsed = TimeFormats.parser(format).parse(text);
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (kind == Kind.TIME ? time == null : date == null) {
            throw notRecognized(text, kind);
        }
        return ZonedDateTime.of(
                Objects.requireNonNullElse(date, LocalDate.EPOCH),
                Objects.requireNonNullElse(time, LocalTime.MIDNIGHT),
                Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), zone));
    }

    private static SnowflakeException notRecognized(String text, Kind kind) {
        String rest = " '" + text + "' is not recognized";
        return switch (kind) {
            case DATE -> new SnowflakeException("100040", "22007", "Date" + rest);
            case TIME -> new SnowflakeException("100108", "22007", "Time" + rest);
            default -> new SnowflakeException("100035", "22007", "Timestamp" + rest);
        };
    }
}
