package dev.thaw.snowflake;

import dev.thaw.core.ThawException;
import dev.thaw.liveness.NoAnswerException;
import dev.thaw.model.Formats;
import java.net.URI;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Set;
import java.util.regex.Pattern;

/** A failure that Snowflake or its driver reported. */
public final class SnowflakeException extends ThawException {
    private static final String NO_DATA = "02000";
    private static final int NOT_FOUND = 2003;
    /** What SHOW says of a schema or a database that is gone. */
    private static final int NO_CONTAINER = 2043;

    private static final int CHECK_VIOLATED = 1185;
    private static final int NO_PRIVILEGE = 3001;
    private static final int NO_WAREHOUSE = 606;
    private static final int NO_HISTORY = 707;
    private static final int NO_CHANGE_TRACKING = 91930;
    private static final int BAD_PRIVATE_KEY = 200045;

    private static final int NO_OAUTH_TOKEN = 200_069;
    private static final int FIRST_DRIVER_CODE = 200_000;
    private static final int FIRST_SESSION_CODE = 390_000;
    private static final Set<Integer> NETWORK_CODES = Set.of(200_002, 200_015, 200_016, 200_022);

    /** The classes of SQL state for a statement that was not at fault: it met a limit, a timeout or an internal error. */
    private static final Pattern COULD_NOT_RUN = Pattern.compile("(08|40|53|54|57|58|XX)...");

    private final SQLException failure;
    private final int code;

    private SnowflakeException(Kind kind, String message, SQLException cause) {
        super(kind, message, cause);
        this.failure = cause;
        this.code = cause.getErrorCode();
    }

    static SnowflakeException atLogin(URI url, SQLException failure) {
        int code = failure.getErrorCode();
        if (code == BAD_PRIVATE_KEY) {
            return new SnowflakeException(
                    Kind.MISCONFIGURED,
                    "Cannot use the key in SNOWFLAKE_PRIVATE_KEY_PATH. It must be an RSA key in PKCS #8 PEM form, and"
                            + " an encrypted one needs the right SNOWFLAKE_PRIVATE_KEY_PASSPHRASE.",
                    failure);
        }
        if (code == NO_OAUTH_TOKEN) {
            // The driver's message quotes the token server's answer.
            return new SnowflakeException(
                    Kind.MISCONFIGURED,
                    "Thaw got no token for Snowflake. Check SNOWFLAKE_OAUTH_TOKEN_URL, the client's id and secret, and the scope.",
                    failure);
        }
        if (code >= FIRST_SESSION_CODE && code < 400_000) {
            return new SnowflakeException(
                    Kind.MISCONFIGURED,
                    "Snowflake refused the sign-in: " + oneLine(failure)
                            + " Check SNOWFLAKE_USER, SNOWFLAKE_ROLE and the key, token or password.",
                    failure);
        }
        return unreachable(url, failure);
    }

    public static SnowflakeException of(URI url, SQLException failure) {
        int code = failure.getErrorCode();
        if (code <= 0 || NETWORK_CODES.contains(code)) {
            return unreachable(url, failure);
        }
        if (code >= FIRST_DRIVER_CODE) {
            return new SnowflakeException(
                    Kind.UNAVAILABLE,
                    (code >= FIRST_SESSION_CODE ? "Snowflake" : "Snowflake's driver") + " failed with error " + code
                            + ": " + oneLine(failure),
                    failure);
        }
        if (code == NO_WAREHOUSE) {
            return new SnowflakeException(
                    Kind.MISCONFIGURED,
                    "Snowflake has no warehouse for this session. Set SNOWFLAKE_WAREHOUSE to one that the role may use.",
                    failure);
        }
        if (COULD_NOT_RUN.matcher(String.valueOf(failure.getSQLState())).matches()) {
            return new SnowflakeException(Kind.UNAVAILABLE, "Snowflake: " + oneLine(failure), failure);
        }
        String advice = code == NO_PRIVILEGE ? " `thaw init --print` lists the grants that Thaw needs." : "";
        Kind kind =
                code == NO_PRIVILEGE || code == NOT_FOUND || code == NO_CONTAINER ? Kind.MISCONFIGURED : Kind.REFUSED;
        return new SnowflakeException(kind, "Snowflake: " + oneLine(failure) + advice, failure);
    }

    static SnowflakeException of(NoAnswerException silence) {
        String message = String.valueOf(silence.getMessage());
        return new SnowflakeException(Kind.UNAVAILABLE, message, new SQLTimeoutException(silence));
    }

    private static SnowflakeException unreachable(URI url, SQLException failure) {
        return new SnowflakeException(
                Kind.UNAVAILABLE,
                "Cannot reach Snowflake at " + url + " (error " + failure.getErrorCode()
                        + "). Check SNOWFLAKE_ACCOUNT or SNOWFLAKE_URL, and the network. The driver says: "
                        + oneLine(failure),
                failure);
    }

    /** The query of a URL is left out, since that of a result chunk is a credential. */
    private static String oneLine(SQLException failure) {
        String whole = String.valueOf(failure.getMessage()).replaceAll("\\?\\w[\\w.-]*=\\S*", "?…");
        String message = Formats.excerpt(whole.replaceAll("\\s+", " ").strip(), 500);
        return message.endsWith(".") ? message : message + ".";
    }

    /** For a comparison, whose refusal would read as "the warehouses differ". */
    SnowflakeException asInconclusive() {
        return kind() == Kind.REFUSED && !isHistoryGone()
                ? new SnowflakeException(Kind.UNAVAILABLE, "The comparison could not run. " + getMessage(), failure)
                : this;
    }

    int code() {
        return code;
    }

    boolean lacksWarehouse() {
        return code == NO_WAREHOUSE;
    }

    public boolean isNotFound() {
        return code == NOT_FOUND || code == NO_CONTAINER;
    }

    /** A row broke a CHECK constraint, so the statement changed nothing. */
    public boolean isConstraintViolation() {
        return code == CHECK_VIOLATED;
    }

    /** The statement itself may be the cause, so that it would fail in the same way each time. */
    public boolean isRefusal() {
        return kind() == Kind.REFUSED || String.valueOf(failure.getSQLState()).startsWith("XX");
    }

    /** The result that was asked for has expired, or is another user's. */
    boolean isResultGone() {
        return NO_DATA.equals(failure.getSQLState());
    }

    /** The time asked for is beyond Time Travel, before the table was created, or before changes were tracked. */
    public boolean isHistoryGone() {
        return code == NO_HISTORY || code == NO_CHANGE_TRACKING;
    }
}
