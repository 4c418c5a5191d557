package dev.thaw.queries.sql;

import dev.thaw.model.type.Binary;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.queries.sql.Answer.Kind;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the result of a user's query from either warehouse's JDBC driver. */
final class AnswerReader {
    private static final DateTimeFormatter ISO_IN_UTC = DateTimeFormatter.ISO_LOCAL_DATE_TIME.withZone(ZoneOffset.UTC);

    private final List<Field> fields = new ArrayList<>();
    private final List<Getter> getters = new ArrayList<>();
    private final Calendar utc = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);

    /** Reads one cell of the current row. */
    interface Getter {
        @Nullable
        Object get(ResultSet row, int index) throws SQLException;
    }

    /**
     * @param isBinary whether the strings in the column of this name are bytes, and not text
     * @param ownGetter for the name of a type that this driver needs read in a way of its own, and otherwise null
     */
    AnswerReader(ResultSetMetaData columns, Predicate<String> isBinary, Function<String, @Nullable Getter> ownGetter)
            throws SQLException {
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            String type = columns.getColumnTypeName(i)
                    .replaceAll("^(LowCardinality\\(|Nullable\\(|SimpleAggregateFunction\\(\\w+, )+|[\\d\\W].*", "")
                    .toUpperCase(Locale.ROOT);
            String name = columns.getColumnLabel(i);
            Kind kind = kind(type) == Kind.TEXT && isBinary.test(name) ? Kind.BINARY : kind(type);
            fields.add(new Field(name, kind));
            Getter own = ownGetter.apply(type);
            getters.add(own != null ? own : (row, index) -> value(row, index, kind, type));
        }
    }

    private static Kind kind(String type) {
        return switch (type) {
            case "NUMBER", "DECFLOAT", "INT", "UINT", "DECIMAL" -> Kind.NUMBER;
            case "DOUBLE", "FLOAT" -> Kind.FLOAT;
            case "BOOLEAN", "BOOL" -> Kind.BOOLEAN;
            case "TIME" -> Kind.TIME;
            case "VARIANT", "OBJECT", "ARRAY", "MAP", "TUPLE", "JSON" -> Kind.JSON;
            case "BINARY" -> Kind.BINARY;
            default -> type.startsWith("TIMESTAMP") || type.startsWith("DATE") ? Kind.TIMESTAMP : Kind.TEXT;
        };
    }

    List<Field> fields() {
        return fields;
    }

    @Nullable
    String[] cells(ResultSet row) throws SQLException {
        @Nullable String[] cells = new String[fields.size()];
        for (int i = 0; i < cells.length; i++) {
            Object value = getters.get(i).get(row, i + 1);
            cells[i] = value == null || row.wasNull()
                    ? null
                    : value instanceof BigDecimal number ? number.toPlainString() : value.toString();
        }
        return cells;
    }

    private @Nullable Object value(ResultSet row, int index, Kind kind, String type) throws SQLException {
        return switch (kind) {
            case NUMBER -> row.getBigDecimal(index);
            case FLOAT -> row.getObject(index);
            case BINARY ->
                Optional.ofNullable(row.getBytes(index))
                        .map(Binary::of)
                        .map(Binary::hex)
                        .orElse(null);
            case TIMESTAMP -> type.equals("DATE") ? row.getString(index) : timestamp(row, index, type);
            default -> row.getString(index);
        };
    }

    /** One driver's text of a timestamp stops at milliseconds, and the other's leaves out the zone. */
    private @Nullable String timestamp(ResultSet row, int index, String type) throws SQLException {
        Optional<Instant> time = type.equals("DATETIME")
                ? Optional.ofNullable(row.getObject(index, OffsetDateTime.class))
                        .map(OffsetDateTime::toInstant)
                : Optional.ofNullable(row.getTimestamp(index, utc)).map(Timestamp::toInstant);
        return time.map(AnswerReader::inUtc).orElse(null);
    }

    static String inUtc(Instant time) {
        return ISO_IN_UTC.format(time).replace('T', ' ');
    }
}
