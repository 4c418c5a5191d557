package dev.thaw.monitor.http;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Config;
import dev.thaw.core.config.Environment;
import dev.thaw.core.config.Secret;

/** Processes share a config but not an address, so the environment can override what is under {@code http}. */
public final class HttpSettings {
    private static final int LAST_PORT = 65_535;

    private HttpSettings() {}

    public static Config.Http of(Config.Http config, Environment environment) {
        return new Config.Http(
                environment.find("THAW_HTTP_HOST").orElse(config.host()),
                environment.find("THAW_HTTP_PORT").map(HttpSettings::port).orElse(config.port()),
                environment.find("THAW_HTTP_TOKEN").map(Secret::new).orElse(config.token()));
    }

    private static int port(String text) {
        if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > LAST_PORT) {
            throw ThawException.misconfigured(
                    "THAW_HTTP_PORT must be a number up to " + LAST_PORT + ". With 0, Thaw picks a free port.");
        }
        return Integer.parseInt(text);
    }
}
