package dev.thaw.sandbox.snowflake;

/** An error as Snowflake reports it: a six-digit code, a SQL state and a message. */
public final class SnowflakeException extends RuntimeException {
    private final String code;
    private final String sqlState;
    private final String text;

    public SnowflakeException(String code, String sqlState, String text) {
        super(text);
        this.code = code;
        this.sqlState = sqlState;
        this.text = text;
    }

    public static SnowflakeException compilation(String code, String sqlState, String detail) {
        return new SnowflakeException(code, sqlState, "SQL compilation error:\n" + detail);
    }

    public static SnowflakeException notFound(String kind, Object name) {
        return compilation("002003", "42S02", kind + " '" + name + "' does not exist or not authorized.");
    }

    public static SnowflakeException alreadyExists(Object name) {
        return compilation("002002", "42710", "Object '" + name + "' already exists.");
    }

    public static SnowflakeException invalidIdentifier(String name) {
        return compilation("000904", "42000", "invalid identifier '" + name + "'");
    }

    public static SnowflakeException invalidArguments(String detail) {
        return compilation("001044", "42P13", detail);
    }

    /** For what Snowflake may well accept. */
    public static SnowflakeException unsupported(String feature) {
        return new SnowflakeException(
                "000002", "0A000", "Unsupported feature '" + feature + "' (a limit of the sandbox's stand-in).");
    }

    public static SnowflakeException cancelled() {
        return new SnowflakeException("000604", "57014", "SQL execution canceled");
    }

    public static SnowflakeException internal(String detail) {
        return new SnowflakeException("000603", "XX000", "SQL execution internal error:\n" + detail);
    }

    public String code() {
        return code;
    }

    public String sqlState() {
        return sqlState;
    }

    @Override
    public String getMessage() {
        return text;
    }
}
