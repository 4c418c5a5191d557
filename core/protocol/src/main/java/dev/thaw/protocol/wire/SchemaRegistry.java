package dev.thaw.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.core.table.UnfitException;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import dev.thaw.protocol.Failures;
import dev.thaw.tls.TlsTrust;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** The few calls of Confluent's registry that Thaw needs. */
public final class SchemaRegistry implements SchemaLookup {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final String CA_FILE = "SCHEMA_REGISTRY_CA_FILE";
    private static final int SCHEMA_NOT_FOUND = 40403;
    private static final int INCOMPATIBLE = 409;

    private final URI url;
    private final Optional<String> authorization;
    private final HttpClient http;

    public record AvroSchema(Schema schema, boolean hasReferences) {}

    public SchemaRegistry(Environment environment) {
        url = environment.url("SCHEMA_REGISTRY_URL").orElseThrow(() -> Environment.missing("SCHEMA_REGISTRY_URL"));
        authorization = environment
                .find("SCHEMA_REGISTRY_USER")
                .map(user -> user + ":" + environment.require("SCHEMA_REGISTRY_PASSWORD"))
                .map(credentials -> "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        TlsTrust.from(environment, CA_FILE).ifPresent(builder::sslContext);
        http = builder.build();
    }

    /**
     * Returns the schema's id. Registering a schema again changes nothing. A wider column or another sorting key can break the
     * subject's rule of compatibility, though Thaw reads both schemas. Such a schema gets a subject of its own.
     */
    public int register(String topic, Schema schema) {
        String body =
                Json.MAPPER.createObjectNode().put("schema", schema.toString()).toString();
        Function<String, Optional<JsonNode>> under = subject ->
                call(request("/subjects/" + subject + "/versions").POST(HttpRequest.BodyPublishers.ofString(body)));
        return under.apply(topic + "-value")
                .or(() -> under.apply(
                        topic + "-value-" + Long.toHexString(SchemaNormalization.fingerprint64(body.getBytes(UTF_8)))))
                .orElseThrow()
                .path("id")
                .asInt();
    }

    /**
     * Lets producers register any schema for a topic, unless its subject has a rule of its own. Thaw matches fields by name and judges
     * each value, so it reads schemas that the registry's default would refuse.
     *
     * @return false if the registry does not allow that
     */
    public boolean allowAnySchema(String topic) {
        String config = "/config/" + topic + "-value";
        return send(request(config)).statusCode() == 200
                || send(request(config).PUT(HttpRequest.BodyPublishers.ofString("{\"compatibility\": \"NONE\"}")))
                                .statusCode()
                        == 200;
    }

    /** Whether a subject is one that {@link #register}, or a producer's own serializer, makes for the topic. */
    public static boolean isSubjectOf(String topic, String subject) {
        return subject.startsWith(topic) && subject.substring(topic.length()).matches("-key|-value(-[0-9a-f]{1,16})?");
    }

    /** For good. */
    public void deleteSubjects(Predicate<String> chosen) {
        for (JsonNode subject : call(request("/subjects")).orElseThrow()) {
            if (chosen.test(subject.asText())) {
                call(request("/subjects/" + subject.asText()).DELETE());
                call(request("/subjects/" + subject.asText() + "?permanent=true")
                        .DELETE());
            }
        }
    }

    /**
     * The schema with this id, and with those that it refers to. Empty only if the registry itself says that it has none.
     *
     * @throws UnfitException if it is not Avro
     */
    public Optional<AvroSchema> resolve(Object id) {
        return lookUp(id).map(found -> {
            try {
                return new AvroSchema(
                        parse(found, new Schema.Parser().setValidateDefaults(false), new HashSet<>()),
                        !found.path("references").isEmpty());
            } catch (AvroRuntimeException e) {
                throw new UnfitException("schema " + id + " is not an Avro schema");
            }
        });
    }

    private Schema parse(JsonNode found, Schema.Parser parser, Set<String> seen) {
        for (JsonNode reference : found.path("references")) {
            String path = "/subjects/"
                    + URLEncoder.encode(reference.path("subject").asText(), UTF_8)
                            .replace("+", "%20") + "/versions/"
                    + reference.path("version").asInt();
            if (seen.add(path)) {
                parse(call(request(path + "?deleted=true")).orElseThrow(), parser, seen);
            }
        }
        return parser.parse(found.path("schema").asText());
    }

    private Optional<JsonNode> lookUp(Object id) {
        return call(request((id instanceof UUID ? "/schemas/guids/" : "/schemas/ids/") + id));
    }

    public void ping() {
        call(request("/subjects"));
    }

    @Override
    public Optional<String> find(Object id) {
        return lookUp(id).map(found -> found.path("schema").asText());
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Content-Type", "application/vnd.schemaregistry.v1+json");
        authorization.ifPresent(value -> request.header("Authorization", value));
        return request;
    }

    private Optional<JsonNode> call(HttpRequest.Builder request) {
        HttpResponse<String> response = send(request);
        try {
            int status = response.statusCode();
            if (status == 401 || status == 403) {
                throw ThawException.misconfigured("The schema registry at " + url
                        + " refused the sign-in. Check SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD.");
            }
            JsonNode body = Json.MAPPER.readTree(response.body());
            if (status == 200) {
                return Optional.of(body);
            }
            if (body.path("error_code").asInt() == SCHEMA_NOT_FOUND || status == INCOMPATIBLE) {
                return Optional.empty();
            }
            throw ThawException.unavailable("The schema registry at " + url + " answered " + status + ": "
                    + Formats.excerpt(body.path("message").asText(), 300)
                    + ". Check SCHEMA_REGISTRY_URL and the registry's log.");
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    /** A request's own timeout ends with the headers, so it would wait for ever for the rest of a body. */
    private HttpResponse<String> send(HttpRequest.Builder request) {
        Future<HttpResponse<String>> response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
        try {
            return response.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw unreachable(e);
        } catch (TimeoutException e) {
            throw ThawException.unavailable("The schema registry at " + url + " has not answered for "
                    + Formats.duration(TIMEOUT) + ". Check SCHEMA_REGISTRY_URL, and that the registry is up.");
        } catch (InterruptedException e) {
            throw ThawException.interrupted(e);
        } finally {
            response.cancel(true);
        }
    }

    private ThawException unreachable(Exception e) {
        if (TlsTrust.isRefused(e)) {
            return TlsTrust.refusal("the schema registry at " + url, CA_FILE, e);
        }
        return ThawException.unavailable(
                "Cannot reach the schema registry at " + url + " ("
                        + Failures.root(e).getClass().getSimpleName()
                        + "). Check SCHEMA_REGISTRY_URL, and that the registry is up.",
                e);
    }
}
