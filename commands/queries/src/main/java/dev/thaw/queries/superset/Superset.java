package dev.thaw.queries.superset;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import dev.thaw.protocol.Failures;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.UUID;

/** The calls of Superset's REST API that an import needs. */
public final class Superset {
    private final URI url;
    private final String credentials;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .cookieHandler(new CookieManager())
            .connectTimeout(Duration.ofSeconds(10))
            .build();

    public Superset(Environment environment) {
        url = environment.url("SUPERSET_URL").orElseThrow(() -> missing("SUPERSET_URL"));
        credentials = Json.MAPPER
                .createObjectNode()
                .put("username", environment.find("SUPERSET_USER").orElse("admin"))
                .put("password", environment.find("SUPERSET_PASSWORD").orElseThrow(() -> missing("SUPERSET_PASSWORD")))
                .put("provider", "db")
                .toString();
    }

    private static ThawException missing(String name) {
        return ThawException.misconfigured("Set " + name + " in the environment, or write the bundle with --zip.");
    }

    /** Returns the address of the list of dashboards. */
    public String load(Bundle bundle) {
        String bearer = "Bearer "
                + call(request("security/login")
                                .header("Content-Type", "application/json")
                                .POST(BodyPublishers.ofString(credentials)))
                        .path("access_token")
                        .asText();
        String csrf = call(request("security/csrf_token/").header("Authorization", bearer))
                .path("result")
                .asText();
        ObjectNode passwords = Json.MAPPER.createObjectNode();
        bundle.passwords().forEach((file, password) -> passwords.put(file, password.reveal()));
        String boundary = UUID.randomUUID().toString();
        String part = "--" + boundary + "\r\nContent-Disposition: form-data; name=%s\r\n\r\n";
        call(request("assets/import/")
                .header("Authorization", bearer)
                .header("X-CSRFToken", csrf)
                .header("Referer", url.toString())
                .header("Content-Type", "multipart/form-data; boundary=" + boundary)
                .POST(BodyPublishers.concat(
                        BodyPublishers.ofString(part.formatted("\"passwords\"") + passwords + "\r\n"
                                + part.formatted("\"bundle\"; filename=\"thaw.zip\"")),
                        BodyPublishers.ofByteArray(bundle.zip()),
                        BodyPublishers.ofString("\r\n--" + boundary + "--\r\n"))));
        return url + "/dashboard/list/";
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url + "/api/v1/" + path)).timeout(Duration.ofMinutes(2));
    }

    private JsonNode call(HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() == 401 || response.statusCode() == 403) {
                throw ThawException.misconfigured(
                        "Superset at " + url
                                + " refused the sign-in. Check SUPERSET_USER and SUPERSET_PASSWORD, and that the user is an Admin.");
            }
            JsonNode body = Json.MAPPER.readTree(response.body());
            if (response.statusCode() != 200) {
                throw ThawException.refused("Superset answered " + response.statusCode() + ": "
                        + Formats.excerpt(body.findPath("message").asText(), 300)
                        + ". Its log says more. Check that it has the driver of each warehouse.");
            }
            return body;
        } catch (JsonProcessingException e) {
            throw ThawException.misconfigured(url + " does not answer as Superset's API does. Check SUPERSET_URL.");
        } catch (IOException e) {
            throw ThawException.unavailable("Cannot reach Superset at " + url + " ("
                    + Failures.root(e).getClass().getSimpleName() + "). Check SUPERSET_URL, and that it is up.");
        } catch (InterruptedException e) {
            throw ThawException.interrupted(e);
        }
    }
}
