package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.thaw.core.config.Environment;
import dev.thaw.model.control.TableControl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An {@code init} that ends early must not lose the repair that fills what it made. */
class InterruptedInitTest extends ScenarioTest {
    @Test
    void aTargetThatIsCreatedAgainIsRepairedThoughInitFailsRightAfterCreatingIt() throws IOException {
        it.orders().init().clickhouse("DROP TABLE $C.orders");

        it.thaw(withRegistryThatTakesNoSchema(), "", "init").exits(3);

        assertThat(it.clickhouse("SHOW TABLES FROM $C")).startsWith("orders");
        assertThat(control().repairRequested()).isNotNegative();
    }

    @Test
    void theRecordThatStoresANewColumnIsTheRequestForItsRepair() {
        it.orders().init().snowflake("ALTER TABLE $S.ORDERS ADD COLUMN EMAIL VARCHAR");

        it.init();

        assertThat(control().table().columns()).hasSize(4);
        assertThat(control().repairRequested())
                .as("the offset of the second definition")
                .isEqualTo(1);
    }

    private TableControl control() {
        return it.context().control(it.table());
    }

    private Environment withRegistryThatTakesNoSchema() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            boolean ping = exchange.getRequestURI().getPath().equals("/subjects");
            exchange.sendResponseHeaders(ping ? 200 : 503, 2);
            exchange.getResponseBody().write((ping ? "[]" : "{}").getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        server.start();
        it.closeLater(() -> server.stop(0));
        Map<String, String> variables = new HashMap<>(it.environment.variables());
        variables.put(
                "SCHEMA_REGISTRY_URL", "http://127.0.0.1:" + server.getAddress().getPort());
        return new Environment(variables);
    }
}
