package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.TimestampType;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out a column's default from its SQL in Snowflake, where that is a constant or the current time. */
public record ColumnDefault(Column column, String sql) {
    private static final Pattern CAST =
            Pattern.compile("(?is)CAST\\((.*) AS \\w+(?:\\([\\d, ]+\\))?\\)|(.*)::\\w+(?:\\([\\d, ]+\\))?");
    private static final Pattern NOW =
            Pattern.compile("(?i)(CURRENT_TIMESTAMP|CURRENT_DATE|LOCALTIMESTAMP|SYSDATE)(\\(\\d?\\))?");

    private static final Pattern NOW_IN_ZONE =
            Pattern.compile("CONVERT_TIMEZONE\\('([\\w/+:-]+)', CURRENT_TIMESTAMP\\(\\)\\)");

    /** Empty unless it is a number, a boolean or a text that fits the column. */
    public Optional<Object> constant() {
        String literal = withoutCast();
        Object given = null;
        if (literal.matches("-?\\d+(\\.\\d+)?")) {
            given = column.sourceType() instanceof FloatType
                    ? (Object) Double.valueOf(literal)
                    : new BigDecimal(literal);
        } else if (literal.matches("(?i)TRUE|FALSE")) {
            given = Boolean.valueOf(literal);
        } else if (literal.matches("'([^'\\\\]|'')*+'") && !column.sourceType().isJson() && !hasZone()) {
            given = literal.substring(1, literal.length() - 1).replace("''", "'");
        }
        try {
            return given == null ? Optional.empty() : Optional.ofNullable(column.accept(given));
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }

    /** The text of such a time means something else in each session's zone. */
    private boolean hasZone() {
        return column.sourceType() instanceof TimestampType type && type.hasZone();
    }

    public boolean isNow() {
        return column.sourceType().isCalendar()
                && (NOW.matcher(withoutCast()).matches()
                        || NOW_IN_ZONE.matcher(withoutCast()).matches());
    }

    /** The SQL with the zone spelled out, if it gives the wall clock of whoever writes the row. */
    public String inZone(Supplier<ZoneId> writers) {
        if (hasZone()
                || !isNow()
                || !NOW.matcher(withoutCast()).matches()
                || withoutCast().matches("(?i)SYSDATE.*")) {
            return sql;
        }
        String now = "CONVERT_TIMEZONE('" + writers.get().getId() + "', CURRENT_TIMESTAMP())";
        return isToday() ? now + "::DATE" : now;
    }

    /** That of the wall clock which it gives. */
    public ZoneId zone() {
        Matcher named = NOW_IN_ZONE.matcher(withoutCast());
        return ZoneId.of(named.matches() ? named.group(1) : "UTC");
    }

    /** Whether the current time counts only by its day. */
    public boolean isToday() {
        return !column.sourceType().isTimestamp()
                || sql.toUpperCase(Locale.ROOT).contains("CURRENT_DATE")
                || sql.endsWith("::DATE");
    }

    /** The value for a row that is written at this time, cut to the digits that both warehouses keep. */
    public Optional<Object> at(Instant time) {
        if (!isNow()) {
            return constant();
        }
        Instant now = LocalDateTime.ofInstant(time, zone()).toInstant(ZoneOffset.UTC);
        if (!column.sourceType().isTimestamp()) {
            return Optional.of(LocalDate.ofInstant(now, ZoneOffset.UTC));
        }
        int scale = Math.min(
                column.sourceType().scale(),
                column.targetType().isString() ? 9 : column.targetType().scale());
        return Optional.of(
                isToday() ? now.truncatedTo(ChronoUnit.DAYS) : Values.fromTicks(Values.toTicks(now, scale), scale));
    }

    private String withoutCast() {
        Matcher cast = CAST.matcher(sql.strip());
        return cast.matches() ? requireNonNullElse(cast.group(1), cast.group(2)) : sql.strip();
    }
}
