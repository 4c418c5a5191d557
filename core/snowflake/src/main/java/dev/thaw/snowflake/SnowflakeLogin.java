package dev.thaw.snowflake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Secret;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;

/** Where Snowflake is and how to sign in, from the environment. Files are read at each sign-in, so they can be replaced. */
record SnowflakeLogin(URI url, Map<String, Secret> properties) {

    static SnowflakeLogin from(Environment environment) {
        String organization =
                environment.find("SNOWFLAKE_ORG").map(name -> name + "-").orElse("");
        Optional<String> account = environment.find("SNOWFLAKE_ACCOUNT").map(organization::concat);
        if (!account.orElse("none").matches("[\\w.-]+")) {
            throw ThawException.misconfigured(
                    "SNOWFLAKE_ACCOUNT must be an account name such as myorg-myaccount. For an address, use SNOWFLAKE_URL.");
        }
        URI url = environment
                .url("SNOWFLAKE_URL")
                .or(() -> account.map(
                        name -> URI.create("https://" + name.replace('_', '-') + ".snowflakecomputing.com")))
                .orElseThrow(() -> Environment.missing("SNOWFLAKE_ACCOUNT or SNOWFLAKE_URL"));
        Map<String, String> properties = new HashMap<>(credentials(environment));
        properties.put("account", account.orElse(url.getAuthority()).split("[.:]", -1)[0]);
        properties.put("user", environment.require("SNOWFLAKE_USER"));
        properties.put("ssl", url.getScheme().equals("https") ? "on" : "off");
        environment.find("SNOWFLAKE_ROLE").ifPresent(role -> properties.put("role", role));
        environment.find("SNOWFLAKE_WAREHOUSE").ifPresent(warehouse -> properties.put("warehouse", warehouse));
        return new SnowflakeLogin(
                url,
                properties.entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, entry -> new Secret(entry.getValue()))));
    }

    private static Map<String, String> credentials(Environment environment) {
        Optional<Path> key = environment.file("SNOWFLAKE_PRIVATE_KEY_PATH");
        if (key.isPresent()) {
            Map<String, String> properties = new HashMap<>(Map.of("authenticator", "SNOWFLAKE_JWT"));
            properties.put("private_key_file", key.get().toString());
            // The driver would meet such a key without a passphrase with a NullPointerException.
            if (read(key.get()).contains("ENCRYPTED")) {
                String advice =
                        "The key in SNOWFLAKE_PRIVATE_KEY_PATH is encrypted. Set SNOWFLAKE_PRIVATE_KEY_PASSPHRASE.";
                Optional<String> passphrase = environment.find("SNOWFLAKE_PRIVATE_KEY_PASSPHRASE");
                properties.put("private_key_pwd", passphrase.orElseThrow(() -> ThawException.misconfigured(advice)));
            }
            return properties;
        }
        if (environment.url("SNOWFLAKE_OAUTH_TOKEN_URL").isPresent()) {
            Map<String, String> properties = new HashMap<>(Map.of("authenticator", "OAUTH_CLIENT_CREDENTIALS"));
            properties.put(
                    "oauthTokenRequestUrl",
                    environment.require("SNOWFLAKE_OAUTH_TOKEN_URL").strip());
            properties.put("oauthClientId", environment.require("SNOWFLAKE_OAUTH_CLIENT_ID"));
            properties.put("oauthClientSecret", environment.require("SNOWFLAKE_OAUTH_CLIENT_SECRET"));
            properties.put(
                    "oauthScope",
                    environment
                            .find("SNOWFLAKE_OAUTH_SCOPE")
                            .orElseGet(() -> "session:role:" + environment.require("SNOWFLAKE_ROLE")));
            return properties;
        }
        return environment
                .file("SNOWFLAKE_TOKEN_PATH")
                .map(file -> read(file).strip())
                .or(() -> environment.find("SNOWFLAKE_TOKEN"))
                .map(token -> Map.of("authenticator", kindOfToken(environment), "token", token))
                .or(() -> environment.find("SNOWFLAKE_PASSWORD").map(password -> Map.of("password", password)))
                .orElseThrow(
                        () -> Environment.missing("SNOWFLAKE_PRIVATE_KEY_PATH, SNOWFLAKE_TOKEN or SNOWFLAKE_PASSWORD"));
    }

    private static String kindOfToken(Environment environment) {
        String kind = environment
                .find("SNOWFLAKE_AUTHENTICATOR")
                .orElse("PROGRAMMATIC_ACCESS_TOKEN")
                .strip()
                .toUpperCase(Locale.ROOT);
        if (!kind.matches("OAUTH|PROGRAMMATIC_ACCESS_TOKEN")) {
            throw ThawException.misconfigured(
                    "With a token, SNOWFLAKE_AUTHENTICATOR must be oauth or programmatic_access_token.");
        }
        return kind;
    }

    /** The file's bytes as they are, without the byte order mark that an editor may have put before them. */
    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1).replaceFirst("^\u00EF\u00BB\u00BF", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String jdbcUrl() {
        return "jdbc:snowflake://" + url.getAuthority() + "/";
    }

    Properties driverProperties(String queryTag, SessionParameters parameters) {
        Properties all = new Properties();
        properties.forEach((name, value) -> all.put(name, value.reveal()));
        // Without these the driver calls cloud metadata and telemetry addresses.
        all.put("disablePlatformDetection", "true");
        all.put("CLIENT_TELEMETRY_ENABLED", "false");
        all.put("CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED", "false");
        // Thaw retries by itself, where status can show it. But the driver fetches a result chunk that passed its
        // memory limit as a retry, and with a limit of 1 it gives up before that retry has ended.
        all.put("loginTimeout", "15");
        all.put("maxHttpRetries", "2");
        all.put("CLIENT_SESSION_KEEP_ALIVE", "true");
        // In MB. A result holds up to four chunks, and the limit is for all results in the JVM together.
        all.put(
                "CLIENT_MEMORY_LIMIT",
                Long.toString(Math.max(192, Runtime.getRuntime().maxMemory() / 2_000_000)));
        all.put("CLIENT_RESULT_CHUNK_SIZE", "48");
        all.put("CLIENT_PREFETCH_THREADS", "2");
        // Pinned, since an account's own defaults would change how statements run and how their results are read.
        all.put("JDBC_QUERY_RESULT_FORMAT", "ARROW");
        all.put("AUTOCOMMIT", "true");
        all.put("LOCK_TIMEOUT", "30");
        all.put("MULTI_STATEMENT_COUNT", "1");
        all.put("ROWS_PER_RESULTSET", "0");
        // A scan may take hours. A warehouse's own limit still holds.
        all.put("STATEMENT_TIMEOUT_IN_SECONDS", "0");
        // On a table that logs errors, a MERGE would leave out a row that it cannot store, and still succeed.
        all.put("OPT_OUT_ERROR_LOGGING", "true");
        all.putAll(parameters.pinned);
        all.put("QUERY_TAG", queryTag);
        return all;
    }
}
