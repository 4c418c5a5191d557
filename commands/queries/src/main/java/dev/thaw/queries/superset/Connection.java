package dev.thaw.queries.superset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Secret;
import java.net.URI;
import java.net.URLEncoder;
import java.util.StringJoiner;

/**
 * How Superset reaches a warehouse.
 *
 * @param uri SQLAlchemy's, with Superset's mask in the password's place
 */
public record Connection(String warehouse, String uri, Secret password) {
    private static final String MASK = ":XXXXXXXXXX@";

    /** {@code SUPERSET_CLICKHOUSE_URL} is for a Superset that knows the server by another name. */
    public static Connection clickhouse(Environment environment, URI endpoint) {
        URI url = environment.url("SUPERSET_CLICKHOUSE_URL").orElse(endpoint);
        boolean secure = url.getScheme().equals("https");
        int port = url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80;
        return new Connection(
                "ClickHouse",
                "clickhousedb://" + encode(environment.find("CLICKHOUSE_USER").orElse("default")) + MASK + url.getHost()
                        + ":" + port + "/default" + (secure ? "?secure=true" : ""),
                new Secret(environment.find("CLICKHOUSE_PASSWORD").orElse("")));
    }

    /** A bundle has no place for a private key. Snowflake takes an access token as a password. */
    public static Connection snowflake(Environment environment) {
        String advice = "--snowflake needs SNOWFLAKE_ACCOUNT. Superset cannot use SNOWFLAKE_URL, or the stand-in.";
        String account = environment.find("SNOWFLAKE_ORG").map(org -> org + "-").orElse("")
                + environment.find("SNOWFLAKE_ACCOUNT").orElseThrow(() -> ThawException.misconfigured(advice));
        StringJoiner options = new StringJoiner("&", "?", "").setEmptyValue("");
        environment.find("SNOWFLAKE_ROLE").ifPresent(role -> options.add("role=" + encode(role)));
        environment.find("SNOWFLAKE_WAREHOUSE").ifPresent(warehouse -> options.add("warehouse=" + encode(warehouse)));
        return new Connection(
                "Snowflake",
                "snowflake://" + encode(environment.require("SNOWFLAKE_USER")) + MASK + encode(account) + "/" + options,
                new Secret(environment
                        .find("SNOWFLAKE_TOKEN")
                        .or(() -> environment.find("SNOWFLAKE_PASSWORD"))
                        .orElseThrow(() -> Environment.missing("SNOWFLAKE_TOKEN or SNOWFLAKE_PASSWORD"))));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
