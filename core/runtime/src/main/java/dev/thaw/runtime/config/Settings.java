package dev.thaw.runtime.config;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;

/**
 * A YAML file, or a part of one, that is bound to records. Every complaint names the file and the key.
 *
 * <p>A record's components are its settings. One may be left out if it is nullable, has a default in its
 * {@link JsonProperty}, or is a list, a map or a nested record, which is then empty. One value stands for a list of one.
 *
 * @param prefix the way to this part, such as {@code tables[0].}
 */
public record Settings(Path file, Environment environment, String prefix) {
    /** The least and the greatest value of a whole number. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Range {
        int min();

        int max();
    }

    public Settings(Path file, Environment environment) {
        this(file, environment, "");
    }

    public <T> T read(Class<T> type) {
        JsonNode root = YamlFile.read(file);
        if (!root.isObject()) {
            throw ThawException.misconfigured(file + " holds no settings. It needs `key: value` lines.");
        }
        return bind(root, type);
    }

    /** For a part whose type depends on what it holds. */
    public <T> T bind(JsonNode node, Class<T> type) {
        try {
            return SettingsModule.MAPPER
                    .readerFor(type)
                    .withAttribute(Environment.class, environment)
                    .readValue(node);
        } catch (JsonMappingException e) {
            String path = e.getPath().stream()
                    .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                    .collect(joining());
            throw error(
                    path.replaceFirst("^\\.", ""),
                    e instanceof MismatchedInputException ? SettingsModule.NEEDS_PAIRS : e.getOriginalMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Settings at(String key) {
        return new Settings(file, environment, prefix + key + ".");
    }

    public ThawException error(String key, String complaint) {
        return ThawException.misconfigured(file + ": `" + (prefix + key).replaceFirst("\\.$", "") + "` " + complaint);
    }
}
