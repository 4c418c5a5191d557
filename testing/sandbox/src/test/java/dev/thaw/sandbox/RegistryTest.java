package dev.thaw.sandbox;

import static dev.thaw.sandbox.SharedSandbox.SANDBOX;
import static dev.thaw.sandbox.SharedSandbox.variable;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.Sandbox.Service;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RegistryTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient client = HttpClient.newHttpClient();

    @Test
    void givesASchemaOneIdAndKeepsItThroughAKill() throws Exception {
        JsonNode first = post("/subjects/a-value/versions", "{\"type\": \"long\"}");
        assertThat(post("/subjects/a-value/versions", "\"long\"")).isEqualTo(first);
        assertThat(post("/subjects/b-value/versions", "\"long\"").get("id")).isEqualTo(first.get("id"));
        JsonNode second = post("/subjects/a-value/versions", "\"double\"");

        SANDBOX.kill(Service.REGISTRY);
        SANDBOX.restart(Service.REGISTRY);

        assertThat(get("/subjects").toString()).contains("\"a-value\",\"b-value\"");
        assertThat(get("/subjects/a-value/versions")).hasToString("[1,2]");
        assertThat(get("/subjects/a-value/versions/1")).isEqualTo(first);
        assertThat(get("/subjects/a-value/versions/latest")).isEqualTo(second);
        assertThat(post("/subjects/a-value", "\"double\"")).isEqualTo(second);
        assertThat(get("/schemas/ids/" + first.get("id")).get("schema").asText())
                .isEqualTo("\"long\"");
        assertThat(get("/schemas/guids/" + second.get("guid").asText()).get("id"))
                .isEqualTo(second.get("id"));
    }

    @Test
    void takesOnlyASchemaThatReadsTheLastOneUnlessTheSubjectHasAnotherRule() throws Exception {
        post("/subjects/d/versions", "\"long\"");
        assertThat(post("/subjects/d/versions", "\"int\"").get("error_code").asInt())
                .isEqualTo(409);
        assertThat(get("/config/d").get("error_code").asInt()).isEqualTo(40408);

        send(request("/config/d", variable("SCHEMA_REGISTRY_PASSWORD"))
                .PUT(BodyPublishers.ofString("{\"compatibility\": \"FORWARD\"}")));

        assertThat(post("/subjects/d/versions", "\"int\"").get("version").asInt())
                .isEqualTo(2);
        assertThat(post("/subjects/d/versions", "\"float\"").get("error_code").asInt())
                .isEqualTo(409);
    }

    @Test
    void refusesWithConfluentsErrorCodes() throws Exception {
        assertThat(get("/subjects/none/versions").get("error_code").asInt()).isEqualTo(40401);
        assertThat(get("/schemas/ids/999").get("error_code").asInt()).isEqualTo(40403);
        assertThat(post("/subjects/c/versions", "nonsense").get("error_code").asInt())
                .isEqualTo(42201);
        assertThat(send(request("/subjects", "wrong")).get("error_code").asInt())
                .isEqualTo(401);
    }

    private JsonNode get(String path) throws Exception {
        return send(request(path, variable("SCHEMA_REGISTRY_PASSWORD")));
    }

    private JsonNode post(String path, String schema) throws Exception {
        String body = JSON.writeValueAsString(Map.of("schema", schema));
        return send(request(path, variable("SCHEMA_REGISTRY_PASSWORD")).POST(BodyPublishers.ofString(body)));
    }

    private JsonNode send(HttpRequest.Builder request) throws Exception {
        return JSON.readTree(
                client.send(request.build(), BodyHandlers.ofString()).body());
    }

    private static HttpRequest.Builder request(String path, String password) {
        byte[] credentials = (variable("SCHEMA_REGISTRY_USER") + ":" + password).getBytes(UTF_8);
        return HttpRequest.newBuilder(URI.create(variable("SCHEMA_REGISTRY_URL") + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
    }
}
