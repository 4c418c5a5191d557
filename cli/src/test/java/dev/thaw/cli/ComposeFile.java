package dev.thaw.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.Stored;
import java.nio.file.Path;
import org.yaml.snakeyaml.Yaml;

/** {@code compose/compose.yaml}, with its anchors resolved. */
final class ComposeFile {
    static final JsonNode SERVICES = Stored.JSON
            .valueToTree(new Yaml()
                    .<Object>load(SqlCommand.read(Path.of(System.getProperty("thaw.home"), "compose", "compose.yaml"))))
            .get("services");

    private ComposeFile() {}

    static String image(String service) {
        return SERVICES.required(service).required("image").asText();
    }

    static String[] command(String service) {
        return Stored.JSON.convertValue(SERVICES.required(service).required("command"), String[].class);
    }
}
