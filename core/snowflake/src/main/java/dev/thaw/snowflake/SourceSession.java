package dev.thaw.snowflake;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.SchemaStamp;
import java.time.ZoneId;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Readies a session for a source's rows. The source's own SQL, such as a view's query or a column's default, has to give what it gives
 * the user, so it runs with the user's parameters. Stored values are read with Thaw's, since {@code TO_JSON} prints a time by them.
 */
public final class SourceSession {
    /** The parameters that can change an expression's value. */
    private static final Pattern OF_EXPRESSIONS = Pattern.compile(
            "TIMEZONE|WEEK_START|WEEK_OF_YEAR_POLICY|TWO_DIGIT_CENTURY_START|TIMESTAMP_TYPE_MAPPING|TIMESTAMP_DAY_IS_ALWAYS_24H"
                    + "|DEFAULT_NULL_ORDERING|STRICT_JSON_OUTPUT|(BINARY|DATE|TIME|TIMESTAMP(_LTZ|_NTZ|_TZ)?)_(IN|OUT)PUT_FORMAT");

    private SourceSession() {}

    /** What producers write has only stored values, which spares the look at the catalogue. */
    static Snowflake toRead(Snowflake session, Table table) {
        return table.writers() == Writers.KAFKA ? withThaws(session) : toRead(session, table.source());
    }

    /** It asks anew each time, since a session outlives changes of the source and of the user. */
    public static Snowflake toRead(Snowflake session, SourceName source) {
        return new Catalog(session, source).isComputedOnRead() ? withUsers(session) : withThaws(session);
    }

    static Snowflake withThaws(Snowflake session) {
        session.set(SessionParameters.THAWS.pinned);
        return session;
    }

    static Snowflake withUsers(Snowflake session) {
        session.set(users(session));
        return session;
    }

    /** That of a session which signs in now. */
    public static ZoneId zoneOfUser(Snowflake session) {
        return ZoneId.of(users(session).getOrDefault("TIMEZONE", "UTC"));
    }

    /** Differs once the user, or the account, has parameters under which an expression may have another value. */
    static String digestOfUsers(Snowflake session) {
        return SchemaStamp.digest(users(session).toString());
    }

    /** Those that a session would get if it signed in now. */
    private static SortedMap<String, String> users(Snowflake session) {
        SortedMap<String, String> parameters = new TreeMap<>();
        session.query(
                        "SHOW PARAMETERS IN USER",
                        row -> Map.entry(row.getString("key"), requireNonNullElse(row.getString("value"), "")))
                .drain(parameter -> parameters.put(parameter.getKey(), parameter.getValue()));
        parameters.keySet().removeIf(OF_EXPRESSIONS.asMatchPredicate().negate());
        return parameters;
    }
}
