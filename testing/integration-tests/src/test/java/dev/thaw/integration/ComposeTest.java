package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.RoleName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Runs Thaw's services with the commands of the compose file, as processes on loopback. */
@ResourceLock(Services.ANOTHER_SANDBOX)
@StartsEarly
class ComposeTest extends ScenarioTest {
    private static final Pattern ADDRESS = Pattern.compile("http://127\\.0\\.0\\.1:\\d+/");

    @Test
    @Tag("slow")
    void theCommandsOfTheComposeFileMigrateATable() throws Exception {
        Environment environment = environment();
        Scenario compose = startStandIn(environment).taxi();
        compose.thaw("produce", "--to", "snowflake", "--count", "500").exits(0);

        compose.thaw(ComposeFile.command("init")).exits(0);
        for (RoleName role : RoleName.values()) {
            it.closeLater(new ThawProcess(compose, ComposeFile.command(role.toString())));
        }
        compose.awaitOpenGate();
        assertThat(compose.verifyEqual().get("rows").asLong()).isEqualTo(500);

        String bearer = "Bearer " + environment.require("THAW_HTTP_TOKEN");
        StringBuilder health = new StringBuilder();
        for (URI role : addresses(compose)) {
            health.append(Http.get(role.resolve("health")).exits(200).out());
            Http.get(role.resolve("metrics")).exits(401);
            assertThat(Http.get(role.resolve("metrics"), "Authorization", bearer)
                            .out())
                    .contains("thaw_role_tables{");
        }
        for (RoleName role : RoleName.values()) {
            assertThat(health).contains("{\"" + role + "\":\"working\"}");
        }
    }

    /** The file's variables, with the addresses of the services that run here. */
    private Environment environment() throws IOException {
        Map<String, String> variables = new HashMap<>(it.environment.variables());
        variables.keySet().removeIf(name -> name.startsWith("SNOWFLAKE_"));
        ComposeFile.SERVICES
                .at("/bridge/environment")
                .forEachEntry((name, value) ->
                        variables.putIfAbsent(name, value.asText().replaceAll("\\$\\{\\w+:-(.*)}", "$1")));
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            variables.put("SNOWFLAKE_URL", "http://localhost:" + free.getLocalPort());
        }
        variables.putAll(Map.of("THAW_HTTP_HOST", "127.0.0.1", "THAW_HTTP_PORT", "0"));
        return new Environment(variables);
    }

    private Scenario startStandIn(Environment environment) {
        String[] command = Stream.of(ComposeFile.command("snowflake"))
                .map(word -> word.equals("/data") ? directory.resolve("data").toString() : word)
                .toArray(String[]::new);
        ThawProcess standIn = it.closeLater(new ThawProcess(it, environment, command));
        it.closeLater(() -> {
            standIn.signal("TERM");
            assertThat(standIn.exitCode()).isZero();
        });
        eventually().until(() -> log(it).contains("ready"));
        return it.closeLater(new Scenario(directory, environment));
    }

    private static List<URI> addresses(Scenario scenario) throws IOException {
        return ADDRESS.matcher(log(scenario))
                .results()
                .map(MatchResult::group)
                .map(URI::create)
                .toList();
    }

    private static String log(Scenario scenario) throws IOException {
        return Files.readString(Path.of("target", "processes", scenario.name + ".log"));
    }
}
