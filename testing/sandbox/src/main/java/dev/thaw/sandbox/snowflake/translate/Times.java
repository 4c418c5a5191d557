package dev.thaw.sandbox.snowflake.translate;

import static dev.thaw.sandbox.snowflake.types.TimeValues.OFFSET_BIAS;
import static dev.thaw.sandbox.snowflake.types.TimeValues.OFFSET_BITS;

import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Kind;
import dev.thaw.sandbox.snowflake.types.TimeValues;
import java.math.BigInteger;
import java.time.ZoneOffset;

/** Moves between the forms of time that {@link TimeValues} describes, in a session's time zone. */
final class Times {
    static final long SECOND = 1_000_000_000L;
    static final long DAY = 86_400 * SECOND;
    static final int OFFSET_RANGE = 1 << OFFSET_BITS;

    /** Whole weeks that reach back past the year 1. Adding them makes DuckDB's division round down before 1970 too. */
    private static final BigInteger SHIFT = BigInteger.valueOf(7 * DAY).multiply(BigInteger.valueOf(200_000));

    private final String zone;
    private final boolean utc;

    Times(String zone) {
        this.zone = Sql.quote(zone);
        this.utc = TimeValues.zone(zone).normalized().equals(ZoneOffset.UTC);
    }

    /** The number of whole units since 1970. A week must be a multiple of the unit. */
    static Sql whole(Sql nanos, long unit) {
        return unit == 1
                ? Sql.converted(DataType.INTEGER, "%s", nanos)
                : Sql.of(
                        DataType.INTEGER,
                        "((%s + %s) // %s - %s)",
                        nanos,
                        SHIFT,
                        unit,
                        SHIFT.divide(BigInteger.valueOf(unit)));
    }

    static Sql truncated(Sql nanos, long unit) {
        return Sql.converted(nanos.type(), "%s * %s", whole(nanos, unit), unit);
    }

    static Sql remainder(Sql nanos, long unit) {
        return Sql.converted(DataType.COUNT, "(%s + %s) %% %s", nanos, SHIFT, unit);
    }

    Sql convert(Sql value, DataType to) {
        Sql converted = switch (to.kind()) {
            case DATE -> date(value);
            case TIME -> remainder(wallClock(value), DAY);
            case TIMESTAMP_NTZ -> wallClock(value);
            case TIMESTAMP_LTZ -> instant(value);
            default -> value.kind() == Kind.TIMESTAMP_TZ ? value : withOffset(instant(value), offsetSeconds(value));
        };
        if (to.kind() == Kind.DATE || to.scale() >= value.type().scale()) {
            return converted.as(to);
        }
        long unit = BigInteger.TEN.pow(9 - to.scale()).longValue();
        return to.kind() == Kind.TIMESTAMP_TZ
                ? withOffset(truncated(instant(converted), unit), offsetSeconds(converted))
                        .as(to)
                : truncated(converted.as(to), unit);
    }

    Sql parse(Sql text, Sql format, DataType to) {
        String call = "sf_parse_time(%s, %s, %s, '%s')".formatted(text, format, zone, to.kind());
        return convert(Sql.converted(to.kind() == Kind.DATE ? DataType.NTZ : to.withScale(9), "%s", call), to);
    }

    Sql print(Sql value, Sql format) {
        return value.kind().hasZone()
                ? Sql.of(DataType.TEXT, "sf_print_time(%s, %s, %s)", instant(value), offsetSeconds(value), format)
                : Sql.of(DataType.TEXT, "sf_print_time(%s, 0, %s)", wallClock(value), format);
    }

    Sql wallClock(Sql value) {
        return switch (value.kind()) {
            case DATE -> Sql.of(DataType.NTZ, "(CAST(%s - DATE '1970-01-01' AS HUGEINT) * %s)", value, DAY);
            case TIME -> Sql.converted(DataType.NTZ, "%s", value);
            case TIMESTAMP_NTZ -> value;
            default ->
                utc && value.kind() == Kind.TIMESTAMP_LTZ
                        ? value.as(DataType.NTZ)
                        : Sql.of(DataType.NTZ, "(%s + %s * %s)", instant(value), offsetSeconds(value), SECOND);
        };
    }

    Sql instant(Sql value) {
        return switch (value.kind()) {
            case TIMESTAMP_LTZ -> value;
            case TIMESTAMP_TZ -> Sql.of(DataType.LTZ, "(%s >> %s)", value, OFFSET_BITS);
            default ->
                utc
                        ? wallClock(value).as(DataType.LTZ)
                        : Sql.of(DataType.LTZ, "sf_instant(%s, %s)", wallClock(value), zone);
        };
    }

    /** Nanoseconds since 1970, where a value without a zone counts as UTC. */
    Sql epoch(Sql value) {
        return value.kind().hasZone() ? instant(value) : wallClock(value);
    }

    Sql date(Sql value) {
        return value.kind() == Kind.DATE
                ? value
                : Sql.of(DataType.DATE, "(DATE '1970-01-01' + CAST(%s AS INTEGER))", whole(wallClock(value), DAY));
    }

    Sql offsetSeconds(Sql value) {
        if (value.kind() == Kind.TIMESTAMP_TZ) {
            return Sql.converted(DataType.COUNT, "((%s & %s) - %s) * 60", value, OFFSET_RANGE - 1, OFFSET_BIAS);
        }
        return utc ? Sql.literal(0) : Sql.converted(DataType.COUNT, "sf_offset_seconds(%s, %s)", instant(value), zone);
    }

    /** The value of the original's type, and in its zone, whose clock shows the given time. */
    Sql withWallClock(Sql original, Sql wallClock) {
        if (original.kind() != Kind.TIMESTAMP_TZ) {
            return convert(wallClock.as(DataType.NTZ.withScale(original.type().scale())), original.type());
        }
        Sql offset = offsetSeconds(original);
        return withOffset(Sql.of(DataType.LTZ, "(%s - %s * %s)", wallClock, offset, SECOND), offset);
    }

    private static Sql withOffset(Sql instant, Sql offsetSeconds) {
        return Sql.of(DataType.TZ, "(%s * %s + (%s // 60 + %s))", instant, OFFSET_RANGE, offsetSeconds, OFFSET_BIAS);
    }
}
