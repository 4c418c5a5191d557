package dev.thaw.sandbox.registry;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.process.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rule of compatibility of each subject that has its own, in one file. */
final class SubjectConfigs {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private final Map<String, Compatibility> rules = new TreeMap<>();

    SubjectConfigs(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            rules.putAll(JSON.readerForMapOf(Compatibility.class).readValue(file.toFile()));
        }
    }

    synchronized Optional<Compatibility> of(String subject) {
        return Optional.ofNullable(rules.get(subject));
    }

    /** @param rule null to remove the subject's own */
    synchronized void set(String subject, @Nullable Compatibility rule) throws IOException {
        rules.compute(subject, (name, old) -> rule);
        PrivateFiles.write(file, JSON.writeValueAsString(rules));
    }
}
