package dev.thaw.sandbox.snowflake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns DuckDB's errors into Snowflake's. */
final class EngineErrors {
    private static final Pattern PACKED = Pattern.compile("snowflake:(\\d{6}):(\\w{5}):(\\p{XDigit}*)");
    private static final Pattern NOT_A_NUMBER =
            Pattern.compile("Could not convert string ['\"](.*)['\"] to (?:DEC|DOUBLE|INT)", Pattern.DOTALL);

    private EngineErrors() {}

    /** Only the text of an exception survives the way from a Java function through DuckDB. */
    static IllegalArgumentException pack(SnowflakeException e) {
        String message = HexFormat.of().formatHex(e.getMessage().getBytes(UTF_8));
        return new IllegalArgumentException("snowflake:" + e.code() + ":" + e.sqlState() + ":" + message);
    }

    static SnowflakeException translate(Exception e) {
        String message = String.valueOf(e.getMessage());
        Matcher packed = PACKED.matcher(message);
        if (packed.find()) {
            return new SnowflakeException(
                    packed.group(1), packed.group(2), new String(HexFormat.of().parseHex(packed.group(3)), UTF_8));
        }
        // The lines after the first quote the translated statement, which the user never wrote.
        String summary = message.lines().findFirst().orElse("");
        Matcher notANumber = NOT_A_NUMBER.matcher(summary);
        if (notANumber.find()) {
            return new SnowflakeException(
                    "100038", "22018", "Numeric value '" + notANumber.group(1) + "' is not recognized or out of range");
        }
        if (summary.contains("Division by zero")) {
            return new SnowflakeException("100051", "22012", "Division by zero");
        }
        if (summary.contains("Conversion Error") || summary.contains("Out of Range Error")) {
            return new SnowflakeException("100046", "22003", "Value out of representable range: " + summary);
        }
        if (summary.contains("More than one row returned by a subquery")) {
            return new SnowflakeException("090150", "22000", "Single-row subquery returns more than one row.");
        }
        if (summary.contains("GROUP BY clause")) {
            return SnowflakeException.compilation("000979", "42601", "A column is not a valid group by expression");
        }
        if (summary.contains("Catalog Error: Table")) {
            return SnowflakeException.compilation("002003", "42S02", "Table does not exist or not authorized.");
        }
        if (summary.contains("Binder Error")) {
            return SnowflakeException.compilation("001003", "42000", summary);
        }
        return summary.contains("Invalid Input Error")
                ? new SnowflakeException("100069", "22000", summary)
                : SnowflakeException.internal(summary);
    }
}
