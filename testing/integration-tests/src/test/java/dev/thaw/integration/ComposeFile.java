package dev.thaw.integration;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import dev.thaw.queries.sql.SqlRunner;
import java.nio.file.Path;
import org.yaml.snakeyaml.Yaml;

/** {@code compose/compose.yaml}, with its anchors resolved. */
final class ComposeFile {
    static final JsonNode SERVICES = Json.MAPPER
            .valueToTree(new Yaml()
                    .<Object>load(SqlRunner.read(Path.of(System.getProperty("thaw.home"), "compose", "compose.yaml"))))
            .get("services");

    private ComposeFile() {}

    static String image(String service) {
        return SERVICES.required(service).required("image").asText();
    }

    static String[] command(String service) {
        return Json.MAPPER.convertValue(SERVICES.required(service).required("command"), String[].class);
    }
}
