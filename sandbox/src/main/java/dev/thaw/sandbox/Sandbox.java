package dev.thaw.sandbox;

import dev.thaw.sandbox.clickhouse.ClickHouseLibrary;
import dev.thaw.sandbox.clickhouse.ClickHouseServer;
import dev.thaw.sandbox.kafka.KafkaBroker;
import dev.thaw.sandbox.process.ChildJvm;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.registry.RegistryServer;
import dev.thaw.sandbox.snowflake.session.Account;
import dev.thaw.sandbox.snowflake.wire.SnowflakeServer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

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
        REGISTRY;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final SandboxDirectory directory;
    private final Map<Service, ChildJvm> children = new EnumMap<>(Service.class);
    private final Map<String, String> environment = new LinkedHashMap<>();
    private boolean closed;

    private Sandbox(SandboxDirectory directory) {
        this.directory = directory;
    }

    /**
     * Starts every service, returns when all are ready, and writes {@link #environment()} to {@code directory/env}.
     * The services keep their data in the directory and find it there on the next start.
     *
     * @throws SandboxException if the directory is in use or a service cannot start; nothing is left running
     */
    public static Sandbox start(Path directory) {
        Sandbox sandbox = new Sandbox(SandboxDirectory.claim(directory));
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

        ServiceSettings kafka = settings(Service.KAFKA, access, "");
        launch(
                Service.KAFKA,
                KafkaBroker.class,
                kafka.with(KafkaBroker.CONTROLLER_PORT, access.port("controller")),
                KafkaBroker.JVM_OPTIONS);
        environment.put("KAFKA_BOOTSTRAP_SERVERS", kafka.address());

        ServiceSettings clickHouse = settings(Service.CLICKHOUSE, access, "thaw");
        launch(
                Service.CLICKHOUSE,
                ClickHouseServer.class,
                clickHouse.with(ClickHouseServer.LIBRARY, library),
                ClickHouseServer.JVM_OPTIONS);
        export("CLICKHOUSE", clickHouse);

        ServiceSettings snowflake = settings(Service.SNOWFLAKE, access, "THAW");
        launch(Service.SNOWFLAKE, SnowflakeServer.class, snowflake, SnowflakeServer.JVM_OPTIONS);
        export("SNOWFLAKE", snowflake);
        environment.put("SNOWFLAKE_ROLE", Account.DEFAULT_ROLE);
        environment.put("SNOWFLAKE_WAREHOUSE", Account.DEFAULT_WAREHOUSE);

        ServiceSettings registry = settings(Service.REGISTRY, access, "thaw");
        launch(Service.REGISTRY, RegistryServer.class, registry, RegistryServer.JVM_OPTIONS);
        export("SCHEMA_REGISTRY", registry);

        access.save(directory.accessFile());
        children.values().forEach(ChildJvm::awaitReady);
        directory.writeEnvironment(environment);
    }

    private ServiceSettings settings(Service service, Access access, String user) {
        return new ServiceSettings(
                directory.dataOf(service),
                directory.logs(),
                access.port(service.label()),
                user,
                user.isEmpty() ? "" : access.password(service.label()),
                Map.of());
    }

    private void launch(Service service, Class<?> main, ServiceSettings settings, List<String> options) {
        ChildJvm child = new ChildJvm(service.label(), main, options, settings);
        child.launch();
        children.put(service, child);
    }

    private void export(String prefix, ServiceSettings settings) {
        environment.put(prefix + "_URL", "http://" + settings.address());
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
