package dev.thaw.sandbox.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import dev.thaw.sandbox.http.LoopbackServer;
import dev.thaw.sandbox.http.TlsRelay;
import dev.thaw.sandbox.process.ChildMain;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.registry.SchemaStore.Version;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** The calls of Confluent's schema registry that Avro clients make. */
public final class RegistryServer {

    public static final List<String> JVM_OPTIONS = List.of("-Xmx128m", "-XX:TieredStopAtLevel=1");

    private static final String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final SchemaStore store;
    private final SubjectConfigs configs;
    private final String authorization;

    private RegistryServer(ServiceSettings settings) throws IOException {
        this.store = new SchemaStore(settings.data().resolve("schemas.json"));
        this.configs = new SubjectConfigs(settings.data().resolve("configs.json"));
        byte[] credentials = (settings.user() + ":" + settings.password()).getBytes(UTF_8);
        this.authorization = "Basic " + Base64.getEncoder().encodeToString(credentials);
    }

    public static void main(String[] args) {
        ChildMain.run(settings -> {
            AutoCloseable server = LoopbackServer.start(settings.port(), new RegistryServer(settings)::handle);
            TlsRelay.startIfSecured(settings);
            return server;
        });
    }

    private void handle(HttpExchange exchange) throws IOException {
        try {
            authenticate(exchange);
            LoopbackServer.respond(exchange, 200, CONTENT_TYPE, JSON.writeValueAsBytes(answer(exchange)));
        } catch (RegistryException e) {
            Map<String, Object> error = Map.of("error_code", e.code(), "message", String.valueOf(e.getMessage()));
            LoopbackServer.respond(exchange, e.httpStatus(), CONTENT_TYPE, JSON.writeValueAsBytes(error));
        }
    }

    private void authenticate(HttpExchange exchange) {
        String given = exchange.getRequestHeaders().getFirst("Authorization");
        if (given == null || !LoopbackServer.isSameSecret(given, authorization)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"schema-registry\"");
            throw new RegistryException(401, "Unauthorized");
        }
    }

    private Object answer(HttpExchange exchange) throws IOException {
        List<String> path = Arrays.stream(exchange.getRequestURI().getRawPath().split("/"))
                .filter(segment -> !segment.isEmpty())
                .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
                .toList();
        String query = String.valueOf(exchange.getRequestURI().getQuery());
        return switch (exchange.getRequestMethod() + " " + pattern(path)) {
            case "GET schemas/ids/*" -> store.withId(path.get(2));
            case "GET schemas/guids/*" -> store.withGuid(path.get(2));
            case "GET subjects" -> store.subjects(query.contains("deleted=true"));
            case "DELETE subjects/*" -> {
                configs.set(path.get(1), null);
                yield store.delete(path.get(1), query.contains("permanent=true"));
            }
            case "GET config/*" ->
                Map.of(
                        "compatibilityLevel",
                        configs.of(path.get(1))
                                .orElseThrow(() -> new RegistryException(
                                        40408, "Subject does not have subject-level compatibility configured")));
            case "PUT config/*" -> {
                Compatibility rule =
                        Compatibility.parse(body(exchange).path("compatibility").asText());
                configs.set(path.get(1), rule);
                yield Map.of("compatibility", rule);
            }
            case "GET subjects/*/versions" ->
                store.versionsOf(path.get(1)).stream().map(Version::version).toList();
            case "GET subjects/*/versions/*" -> store.version(path.get(1), path.get(3));
            case "POST subjects/*/versions", "POST subjects/*" -> {
                JsonNode body = body(exchange);
                String schema = body.path("schema").asText();
                List<SchemaStore.Reference> references = body.path("references")
                        .valueStream()
                        .map(each -> JSON.convertValue(each, SchemaStore.Reference.class))
                        .toList();
                yield path.size() == 2
                        ? store.lookUp(path.get(1), schema, references)
                        : store.register(
                                path.get(1),
                                schema,
                                references,
                                configs.of(path.get(1)).orElse(Compatibility.DEFAULT));
            }
            default -> throw new RegistryException(404, "HTTP 404 Not Found");
        };
    }

    /** The path with a star for each name or number that the caller chose. */
    private static String pattern(List<String> path) {
        String[] segments = path.toArray(String[]::new);
        for (int i = path.indexOf("schemas") == 0 ? 2 : 1; i < segments.length; i += 2) {
            segments[i] = "*";
        }
        return String.join("/", segments);
    }

    private static JsonNode body(HttpExchange exchange) throws IOException {
        try {
            return JSON.readTree(exchange.getRequestBody());
        } catch (JsonProcessingException e) {
            throw new RegistryException(400, e.getOriginalMessage());
        }
    }
}
