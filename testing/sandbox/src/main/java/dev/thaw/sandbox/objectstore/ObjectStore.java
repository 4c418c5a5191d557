package dev.thaw.sandbox.objectstore;

import dev.thaw.sandbox.process.ServiceSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A client of the sandbox's S3 server. The stand-in has no other storage, whatever address a stage names. */
public final class ObjectStore {
    private static final String BUCKET = "sandbox";
    private static final String ADDRESS = "objectStore";
    private static final String KEY_ID = "objectStoreKeyId";
    private static final String SECRET = "objectStoreSecret";

    private final S3Client client;

    ObjectStore(String address, String keyId, String secret) {
        client = S3Client.builder()
                .endpointOverride(URI.create("http://" + address))
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                // The server now and then refuses a checksum that comes after the body.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(keyId, secret)))
                .build();
    }

    /** Tells another service where the store is. */
    public static ServiceSettings addTo(ServiceSettings other, ServiceSettings store) {
        return other.with(ADDRESS, store.address()).with(KEY_ID, store.user()).with(SECRET, store.password());
    }

    public static Optional<ObjectStore> of(ServiceSettings settings) {
        return settings.has(ADDRESS)
                ? Optional.of(new ObjectStore(settings.extra(ADDRESS), settings.extra(KEY_ID), settings.extra(SECRET)))
                : Optional.empty();
    }

    boolean takesFiles() {
        try {
            if (client.listBuckets().buckets().isEmpty()) {
                client.createBucket(request -> request.bucket(BUCKET));
            }
            client.putObject(
                    request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("ready".repeat(1_000)));
            remove(BUCKET, "ready");
            return true;
        } catch (SdkException starting) {
            return false;
        }
    }

    public void put(String bucket, String key, Path file) {
        client.putObject(request -> request.bucket(bucket).key(key), file);
    }

    /** The size of each file, by its key. */
    public Map<String, Long> list(String bucket, String prefix) {
        Map<String, Long> files = new TreeMap<>();
        client.listObjectsV2Paginator(request -> request.bucket(bucket).prefix(prefix))
                .contents()
                .forEach(file -> files.put(file.key(), file.size()));
        return files;
    }

    public void remove(String bucket, String key) {
        client.deleteObject(request -> request.bucket(bucket).key(key));
    }
}
