package dev.thaw.clickhouse.insert;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Secret;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** How ClickHouse reaches the files of a stage. The keys go into its statements alone, and it hides them in its own logs. */
public final class Bucket {
    private final String url;
    private final String keyId;
    private final Secret secret;

    private Bucket(String url, String keyId, Secret secret) {
        this.url = url;
        this.keyId = keyId;
        this.secret = secret;
    }

    /**
     * Refuses a kind of storage that ClickHouse cannot read, and missing keys.
     *
     * @param stageUrl that of a folder, as Snowflake spells it
     */
    public static Bucket of(Environment environment, String stageUrl) {
        String scheme = stageUrl.replaceFirst("://.*", "").toLowerCase(Locale.ROOT);
        String path = stageUrl.replaceFirst(".*?://", "");
        if (!scheme.matches("s3.*|gcs")) {
            throw ThawException.misconfigured("ClickHouse's s3() cannot read " + stageUrl
                    + ". Use a stage on S3 or Google Cloud Storage, or remove `stage`.");
        }
        String url = environment
                        .url("STAGE_ENDPOINT")
                        .map(endpoint -> endpoint + "/")
                        .orElseGet(() -> switch (scheme) {
                            case "s3" -> "s3://";
                            case "gcs" -> "https://storage.googleapis.com/";
                            default -> throw Environment.missing("STAGE_ENDPOINT");
                        })
                + path;
        // Without keys, ClickHouse would sign in as its machine, which nobody has asked for.
        return new Bucket(
                url,
                environment.require("STAGE_ACCESS_KEY_ID"),
                new Secret(environment.require("STAGE_SECRET_ACCESS_KEY")));
    }

    /** The table function for a file. */
    String read(String file, String structure) {
        return Stream.of(url + file, keyId, secret.reveal(), "Parquet", structure)
                .map(ClickHouseSql::literal)
                .collect(joining(", ", "s3(", ")"));
    }

    /** Runs a statement that has the keys in it. ClickHouse may quote the statement in an error, so none is passed on as it is. */
    <T> T hidingKeys(Supplier<T> statement) {
        try {
            return statement.get();
        } catch (ThawException e) {
            String message = e.getMessage()
                    .replaceAll("(?s)\\bs3\\(.*", "s3(…)")
                    .replace(secret.reveal(), "…")
                    .replace(keyId, "…");
            throw new ThawException(e.kind(), message, null);
        }
    }
}
