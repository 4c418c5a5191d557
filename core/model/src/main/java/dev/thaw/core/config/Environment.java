package dev.thaw.core.config;

import dev.thaw.core.ThawException;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The environment variables that say where the services are. An empty variable counts as unset. */
public record Environment(Map<String, String> variables) {
    public static Environment system() {
        return new Environment(System.getenv());
    }

    public Optional<String> find(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isBlank());
    }

    public String require(String name) {
        return find(name).orElseThrow(() -> missing(name));
    }

    /** Reads a path. It is not shown, since people put the key itself there by mistake. */
    public Optional<Path> file(String name) {
        return find(name).map(value -> {
            File file = new File(value);
            if (!file.isFile() || !file.canRead()) {
                throw ThawException.misconfigured(name + " does not name a file that can be read. Check the path.");
            }
            return file.toPath();
        });
    }

    /** Reads an http or https address. One with credentials in it is refused, since addresses are printed. */
    public Optional<URI> url(String name) {
        return find(name).map(value -> {
            if (!value.strip().matches("https?://[\\w.\\-\\[\\]:]+(/[\\w.\\-/]*)?")) {
                throw ThawException.misconfigured(name + " must look like https://host:port, with no user, password or"
                        + " query in it. Credentials have variables of their own.");
            }
            return URI.create(value.strip().replaceAll("/+$", ""));
        });
    }

    public static ThawException missing(String names) {
        return ThawException.misconfigured(
                "Set " + names + " in the environment. For a sandbox, source the `env` file in its directory.");
    }

    @Override
    public String toString() {
        return "Environment";
    }
}
