package dev.thaw.warehouse.snowflake;

import dev.thaw.warehouse.Answer;
import dev.thaw.warehouse.Answer.Field;
import dev.thaw.warehouse.Answer.Kind;
import dev.thaw.warehouse.Cursor;
import dev.thaw.warehouse.Script;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Runs users' queries in a session, with the result cache off. */
public final class SnowflakeAnswers implements AutoCloseable {
    private final Snowflake session;
    private final Calendar utc = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);

    /** Takes over the session. */
    public SnowflakeAnswers(Snowflake session) {
        this.session = session;
        session.execute("""
                ALTER SESSION SET USE_CACHED_RESULT = FALSE, DATE_OUTPUT_FORMAT = 'YYYY-MM-DD',
                TIME_OUTPUT_FORMAT = 'HH24:MI:SS.FF9', BINARY_OUTPUT_FORMAT = 'HEX'""");
    }

    /** Binds, as text, each parameter that the query names in braces. */
    public Answer ask(String sql, Map<String, String> parameters) {
        List<String> bound = new ArrayList<>();
        String prepared = Script.replacePlaceholders(sql, placeholder -> {
            bound.add(parameters.get(placeholder.replaceAll("^\\W+|\\W.*", "")));
            return "?";
        });
        List<Field> fields = new ArrayList<>();
        Cursor<@Nullable String[]> rows = session.describedQuery(prepared, bound, result -> {
            ResultSetMetaData columns = result.getMetaData();
            boolean[] timestamps = new boolean[columns.getColumnCount()];
            for (int i = 0; i < timestamps.length; i++) {
                fields.add(new Field(columns.getColumnLabel(i + 1), kind(columns.getColumnTypeName(i + 1))));
                timestamps[i] = columns.getColumnTypeName(i + 1).startsWith("TIMESTAMP");
            }
            return row -> {
                @Nullable String[] cells = new String[timestamps.length];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = timestamps[i]
                            ? timestamp(row, i + 1)
                            : text(fields.get(i).kind(), row, i + 1);
                }
                return cells;
            };
        });
        return new Answer(fields, rows);
    }

    private static Kind kind(String type) {
        return switch (type) {
            case "NUMBER", "DECFLOAT" -> Kind.NUMBER;
            case "DOUBLE" -> Kind.FLOAT;
            case "BOOLEAN" -> Kind.BOOLEAN;
            case "TIME" -> Kind.TIME;
            case "VARIANT", "OBJECT", "ARRAY" -> Kind.JSON;
            case "BINARY" -> Kind.BINARY;
            default -> type.equals("DATE") || type.startsWith("TIMESTAMP") ? Kind.MOMENT : Kind.TEXT;
        };
    }

    private static @Nullable String text(Kind kind, ResultSet row, int index) throws SQLException {
        if (kind == Kind.NUMBER) {
            BigDecimal number = row.getBigDecimal(index);
            return number == null ? null : number.toPlainString();
        }
        String text = kind == Kind.FLOAT ? Double.toString(row.getDouble(index)) : row.getString(index);
        return row.wasNull() ? null : text;
    }

    /** The driver's own text of a timestamp stops at milliseconds. */
    private @Nullable String timestamp(ResultSet row, int index) throws SQLException {
        Timestamp time = row.getTimestamp(index, utc);
        return time == null
                ? null
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME
                        .format(LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC))
                        .replace('T', ' ');
    }

    @Override
    public void close() {
        session.close();
    }
}
