package dev.thaw.integration;

import dev.thaw.core.config.Environment;
import dev.thaw.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/**
 * The services that the tests share. They start on first use, and stop with the JVM.
 *
 * <p>They are the sandbox's, except where a system property {@code thaw.services.*} names a {@link Replacement}. Each
 * Maven profile sets a property of its own, so profiles can be combined. With {@code -Dthaw.sandbox.running}
 * they are those that the environment names, which saves the start of a sandbox at each run.
 */
final class Services {
    static final Path SANDBOX = Path.of("target", "sandbox").toAbsolutePath();

    /** The lock of the tests that start services of their own. More than two busy sandboxes at once starve each other. */
    static final String ANOTHER_SANDBOX = "another sandbox";

    private static Environment environment;

    /** Needs a constructor without arguments. */
    interface Replacement {
        /** Changes the variables that point at the sandbox, so that they point at other services. */
        void replace(Map<String, String> variables);
    }

    private Services() {}

    static synchronized Environment environment() {
        if (environment == null) {
            try {
                environment = start();
            } catch (IOException | ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
        return environment;
    }

    private static Environment start() throws IOException, ReflectiveOperationException {
        if (Boolean.getBoolean("thaw.sandbox.running")) {
            return Environment.system();
        }
        Utils.delete(SANDBOX.toFile());
        Sandbox sandbox = Sandbox.start(SANDBOX);
        Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
        Map<String, String> variables = new HashMap<>(sandbox.environment());
        for (String property : System.getProperties().stringPropertyNames()) {
            if (property.startsWith("thaw.services.")) {
                Class.forName(System.getProperty(property))
                        .asSubclass(Replacement.class)
                        .getDeclaredConstructor()
                        .newInstance()
                        .replace(variables);
            }
        }
        return new Environment(Map.copyOf(variables));
    }
}
