package dev.thaw.sandbox;

import dev.thaw.sandbox.clickhouse.ClickHouseLibrary;
import dev.thaw.sandbox.clickhouse.ClickHouseServer;
import dev.thaw.sandbox.clickhouse.StrictGateway;
import dev.thaw.sandbox.http.TlsRelay;
import dev.thaw.sandbox.kafka.KafkaBroker;
import dev.thaw.sandbox.objectstore.ObjectStore;
import dev.thaw.sandbox.objectstore.ObjectStoreServer;
import dev.thaw.sandbox.process.ChildJvm;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.registry.RegistryServer;
import dev.thaw.sandbox.snowflake.session.Account;
import dev.thaw.sandbox.snowflake.wire.SnowflakeServer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Kafka, ClickHouse, a Snowflake stand-in and a schema registry on loopback ports.
 *
 * <p>Each service is a child JVM, so that a test can kill it, and each ends when this JVM ends, however that happens.
 */
public final class Sandbox implements AutoCloseable {
    public enum Service {
        KAFKA,
        CLICKHOUSE,
        SNOWFLAKE,
        REGISTRY,
        SECOND_SHARD,
        OBJECT_STORE;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What a sandbox has only on request. */
    public enum Extra {
        /** SASL and TLS for Kafka, TLS for ClickHouse and the registry, and keys for Snowflake. */
        SECURITY,
        /** A second ClickHouse server. The two are the shards of the cluster {@code main}. */
        SHARDS,
        /** An S3 server with the bucket {@code sandbox}, for stages. It needs SeaweedFS's {@code weed} on the PATH. */
        OBJECT_STORE,
        /** The refusals of older and managed services. It does not go with {@link #SECURITY}. */
        STRICT
    }

    private final SandboxDirectory directory;
    private final Map<Service, ChildJvm> children = new EnumMap<>(Service.class);
    private final Map<String, String> environment = new LinkedHashMap<>();
    private final Set<Extra> extras;
    private boolean closed;

    private Sandbox(SandboxDirectory directory, Set<Extra> extras) {
        this.extras = extras;
        this.directory = directory;
    }

    /**
     * Starts every service, returns when all are ready, and writes {@link #environment()} to {@code directory/env}.
     * The services keep their data in the directory and find it there on the next start.
     *
     * @throws SandboxException if the directory is in use or a service cannot start; nothing is left running
     */
    public static Sandbox start(Path directory, Extra... extras) {
        if (List.of(extras).containsAll(List.of(Extra.STRICT, Extra.SECURITY))) {
            throw new SandboxException("A sandbox cannot be both strict and secured. Choose one.");
        }
        Sandbox sandbox = new Sandbox(SandboxDirectory.claim(directory), Set.of(extras));
        try {
            sandbox.startServices();
            return sandbox;
        } catch (RuntimeException e) {
            sandbox.close();
            throw e;
        }
    }

    /** The variables that point Thaw at these services. */
    public Map<String, String> environment() {
        return Collections.unmodifiableMap(environment);
    }

    /** Those that were started. */
    public synchronized Set<Service> services() {
        return EnumSet.copyOf(children.keySet());
    }

    /** Ends a service as {@code kill -9} does, and returns when it is gone. */
    public void kill(Service service) {
        child(service).kill();
    }

    /** Starts a service again on the same port and data, stopping it first if it runs. Returns when it is ready. */
    public void restart(Service service) {
        ChildJvm child = child(service);
        child.askToStop();
        child.awaitExit();
        child.launch();
        child.awaitReady();
    }

    public long pid(Service service) {
        return child(service).pid();
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (directory) {
            directory.removeEnvironment();
            children.values().forEach(ChildJvm::askToStop);
            children.values().forEach(ChildJvm::awaitExit);
        }
    }

    private void startServices() {
        Path library = ClickHouseLibrary.locate();
        for (Service service : Service.values()) {
            ChildJvm.awaitRelease(directory.dataOf(service));
        }
        Access access = Access.restore(directory.accessFile());
        Keys keys = extras.contains(Extra.SECURITY) ? new Keys(directory.keys(), access.password("keys")) : null;
        if (keys != null) {
            // The key store is of no use without its password.
            access.save(directory.accessFile());
            keys.createIfMissing();
        }

        launchKafka(access, keys);
        ServiceSettings clickhouse =
                overHttp(Service.CLICKHOUSE, "CLICKHOUSE", access, keys).with(ClickHouseServer.LIBRARY, library);
        if (extras.contains(Extra.STRICT)) {
            int port = access.port("clickhouse.gateway");
            clickhouse = clickhouse.with(StrictGateway.PORT, port);
            environment.put("CLICKHOUSE_URL", "http://" + ServiceSettings.HOST + ":" + port);
        }
        if (extras.contains(Extra.SHARDS)) {
            launchShards(clickhouse, access);
        } else {
            launch(Service.CLICKHOUSE, ClickHouseServer.class, clickhouse, ClickHouseServer.JVM_OPTIONS);
        }
        launchSnowflake(access, keys, extras.contains(Extra.OBJECT_STORE) ? launchObjectStore(access) : null);
        launch(
                Service.REGISTRY,
                RegistryServer.class,
                overHttp(Service.REGISTRY, "SCHEMA_REGISTRY", access, keys),
                RegistryServer.JVM_OPTIONS);

        access.save(directory.accessFile());
        children.values().forEach(ChildJvm::awaitReady);
        directory.writeEnvironment(environment);
    }

    private void launchKafka(Access access, @Nullable Keys keys) {
        ServiceSettings kafka =
                settings(Service.KAFKA, access, "thaw").with(KafkaBroker.CONTROLLER_PORT, access.port("controller"));
        environment.put("KAFKA_BOOTSTRAP_SERVERS", kafka.address());
        if (keys != null) {
            kafka = withTls("KAFKA", kafka, keys)
                    .with(KafkaBroker.JWKS, keys.jwks())
                    .with(KafkaBroker.JWKS_PORT, access.port("jwks"));
            exportSignIn("KAFKA", kafka);
        }
        launch(Service.KAFKA, KafkaBroker.class, kafka, KafkaBroker.JVM_OPTIONS);
    }

    /** Both take the first one's sign-in. The second has no TLS. */
    private void launchShards(ServiceSettings first, Access access) {
        List<Integer> ports = List.of(access.port("clickhouse.native"), access.port("second_shard.native"));
        ServiceSettings second = new ServiceSettings(
                directory.dataOf(Service.SECOND_SHARD),
                directory.logs(),
                access.port(Service.SECOND_SHARD.label()),
                first.user(),
                first.password(),
                Map.of(ClickHouseServer.LIBRARY, first.extra(ClickHouseServer.LIBRARY)));
        launch(
                Service.CLICKHOUSE,
                ClickHouseServer.class,
                ClickHouseServer.asShard(first, ports, 0),
                ClickHouseServer.JVM_OPTIONS);
        launch(
                Service.SECOND_SHARD,
                ClickHouseServer.class,
                ClickHouseServer.asShard(second, ports, 1),
                ClickHouseServer.JVM_OPTIONS);
        environment.put("CLICKHOUSE_SHARD_URLS", environment.get("CLICKHOUSE_URL") + ",http://" + second.address());
    }

    private ServiceSettings launchObjectStore(Access access) {
        ServiceSettings store = settings(Service.OBJECT_STORE, access, "thaw-sandbox")
                .with(ObjectStoreServer.PROGRAM, ObjectStoreServer.locate());
        for (String port : ObjectStoreServer.PORTS) {
            store = store.with(port, access.port(port));
        }
        environment.put("STAGE_ENDPOINT", "http://" + store.address());
        environment.put("STAGE_ACCESS_KEY_ID", store.user());
        environment.put("STAGE_SECRET_ACCESS_KEY", store.password());
        launch(Service.OBJECT_STORE, ObjectStoreServer.class, store, ObjectStoreServer.JVM_OPTIONS);
        return store;
    }

    /** Never over TLS, for which the driver would ask Snowflake's servers whether the certificate is revoked. */
    private void launchSnowflake(Access access, @Nullable Keys keys, @Nullable ServiceSettings objectStore) {
        ServiceSettings snowflake = settings(Service.SNOWFLAKE, access, "THAW");
        environment.put("SNOWFLAKE_URL", "http://" + snowflake.address());
        if (keys == null) {
            exportSignIn("SNOWFLAKE", snowflake);
        } else {
            snowflake = snowflake.with(SnowflakeServer.PUBLIC_KEY, keys.snowflakePublicKey());
            environment.put("SNOWFLAKE_USER", snowflake.user());
            environment.put(
                    "SNOWFLAKE_PRIVATE_KEY_PATH", keys.snowflakePrivateKey().toString());
            environment.put("SNOWFLAKE_TOKEN", snowflake.password());
        }
        if (objectStore != null) {
            snowflake = ObjectStore.addTo(snowflake, objectStore);
        }
        environment.put("SNOWFLAKE_ROLE", Account.DEFAULT_ROLE);
        environment.put("SNOWFLAKE_WAREHOUSE", Account.DEFAULT_WAREHOUSE);
        launch(Service.SNOWFLAKE, SnowflakeServer.class, snowflake, SnowflakeServer.JVM_OPTIONS);
    }

    private ServiceSettings overHttp(Service service, String prefix, Access access, @Nullable Keys keys) {
        ServiceSettings settings = settings(service, access, "thaw");
        exportSignIn(prefix, settings);
        if (keys == null) {
            environment.put(prefix + "_URL", "http://" + settings.address());
            return settings;
        }
        int port = access.port(service.label() + ".tls");
        environment.put(prefix + "_URL", "https://" + ServiceSettings.HOST + ":" + port);
        return withTls(prefix, settings, keys).with(TlsRelay.PORT, port);
    }

    private ServiceSettings withTls(String prefix, ServiceSettings settings, Keys keys) {
        environment.put(prefix + "_CA_FILE", keys.certificate().toString());
        return settings.with(ServiceSettings.KEY_STORE, keys.keyStore())
                .with(ServiceSettings.KEY_STORE_PASSWORD, keys.password());
    }

    private ServiceSettings settings(Service service, Access access, String user) {
        return new ServiceSettings(
                directory.dataOf(service),
                directory.logs(),
                access.port(service.label()),
                user,
                access.password(service.label()),
                extras.contains(Extra.STRICT) ? Map.of(ServiceSettings.STRICT, "true") : Map.of());
    }

    private void launch(Service service, Class<?> main, ServiceSettings settings, List<String> options) {
        ChildJvm child = new ChildJvm(service.label(), main, options, settings);
        child.launch();
        children.put(service, child);
    }

    private void exportSignIn(String prefix, ServiceSettings settings) {
        environment.put(prefix + "_USER", settings.user());
        environment.put(prefix + "_PASSWORD", settings.password());
    }

    private synchronized ChildJvm child(Service service) {
        if (closed) {
            throw new SandboxException("The sandbox is closed. Start a new one on the same directory.");
        }
        return Objects.requireNonNull(children.get(service));
    }
}
