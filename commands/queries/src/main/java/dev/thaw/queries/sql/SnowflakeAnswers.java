package dev.thaw.queries.sql;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.type.Values;
import dev.thaw.queries.sql.Answer.Field;
import dev.thaw.snowflake.SessionParameters;
import dev.thaw.snowflake.Snowflake;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs users' queries with their own session parameters, and with the result cache off. */
public final class SnowflakeAnswers implements AutoCloseable {
    /** What Snowflake prints that is no JSON, unless {@code STRICT_JSON_OUTPUT} is set. Strings are matched to be skipped. */
    private static final Pattern NOT_JSON = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(undefined)|(NaN|-?Infinity)");

    private final Snowflake session;

    /** @param parameters session parameters to set over the user's own, by names that need no quotes */
    public SnowflakeAnswers(Environment environment, String purpose, Map<String, String> parameters) {
        this.session = new Snowflake(environment, purpose, SessionParameters.USERS);
        try {
            parameters.forEach(this::set);
            set("USE_CACHED_RESULT", "FALSE");
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private void set(String name, String value) {
        try {
            session.set(Map.of(name, value));
        } catch (ThawException e) {
            e.rethrowIfUnavailable();
            throw ThawException.misconfigured(
                    "Cannot set " + name + " for the old side. " + e.getMessage() + " Correct it in the suite.", e);
        }
    }

    public String timeZone() {
        return session.one("SHOW PARAMETERS LIKE 'TIMEZONE'", row -> row.getString("value"));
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
            AnswerReader reader = new AnswerReader(result.getMetaData(), name -> false, SnowflakeAnswers::getter);
            fields.addAll(reader.fields());
            return reader::cells;
        });
        return new Answer(fields, rows);
    }

    /** The session's output formats are the user's, so no value is read through one. */
    private static AnswerReader.@Nullable Getter getter(String type) {
        return switch (type) {
            case "DATE" -> (row, index) -> LocalDate.ofEpochDay(row.getInt(index));
            case "TIME" -> SnowflakeAnswers::time;
            // Bound as a parameter, it must be the same instant in a session of any time zone.
            case "TIMESTAMPLTZ", "TIMESTAMPTZ" ->
                (row, index) -> Optional.ofNullable(row.getTimestamp(index))
                        .map(time -> AnswerReader.inUtc(time.toInstant()) + Answer.IN_UTC)
                        .orElse(null);
            case "VARIANT", "OBJECT", "ARRAY", "MAP" -> (row, index) -> strictJson(row.getString(index));
            default -> null;
        };
    }

    private static @Nullable String time(ResultSet row, int index) throws SQLException {
        Timestamp time = row.getTimestamp(index);
        return time == null ? null : Values.text(LocalTime.ofInstant(time.toInstant(), ZoneOffset.UTC));
    }

    private static @Nullable String strictJson(@Nullable String printed) {
        return printed == null
                ? null
                : NOT_JSON.matcher(printed)
                        .replaceAll(
                                token -> token.group(1) != null ? "null" : token.group(2) != null ? "\"$2\"" : "$0");
    }

    @Override
    public void close() {
        session.close();
    }
}
