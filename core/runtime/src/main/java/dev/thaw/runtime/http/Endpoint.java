package dev.thaw.runtime.http;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.thaw.core.ThawException;
import dev.thaw.model.Secret;
import dev.thaw.protocol.progress.Health;
import dev.thaw.runtime.config.Config;
import dev.thaw.runtime.role.RoleRunner;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process's read-only HTTP server: {@code /health} and {@code /metrics}, and the page where a monitor runs. */
public final class Endpoint implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);
    private static final String HEALTH = "/health";

    private final Config.Http http;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Takes the port, so that a bad setting shows before any role starts. */
    public Endpoint(Config.Http http) {
        this.http = http;
        try {
            InetAddress host = InetAddress.getByName(http.host());
            Secret token = http.token();
            if (token != null && token.reveal().isBlank()) {
                throw ThawException.misconfigured("http.token is empty. Give it a value, or leave it out.");
            }
            if (token == null && !host.isLoopbackAddress()) {
                throw ThawException.misconfigured("http.host is " + http.host() + ", and the page shows keys and"
                        + " values. Set http.token or THAW_HTTP_TOKEN, or leave http.host out to stay on loopback.");
            }
            this.server = bind(host, http.port());
        } catch (IOException e) {
            throw ThawException.misconfigured("Cannot listen on " + http.host() + " (" + e.getMessage()
                    + "). Set http.host to an address of this machine.");
        }
    }

    /** Processes on one machine share a config, and each but the first finds its port taken. */
    private static HttpServer bind(InetAddress host, int port) throws IOException {
        try {
            return HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (BindException e) {
            HttpServer other = HttpServer.create(new InetSocketAddress(host, 0), 0);
            String warning =
                    "Cannot listen on port {} ({}), so this process uses {}. Set THAW_HTTP_PORT to choose another.";
            LOG.warn(warning, port, e.getMessage(), other.getAddress().getPort());
            return other;
        }
    }

    public URI address() {
        InetSocketAddress bound = server.getAddress();
        String host = bound.getAddress().isAnyLocalAddress() ? "localhost" : http.host();
        boolean bare = host.contains(":") && !host.startsWith("[");
        return URI.create("http://" + (bare ? "[" + host + "]" : host) + ":" + bound.getPort() + "/");
    }

    /**
     * @param hasAllTables false while the process waits for Kafka, or for a table to be set up
     * @param pages by path; only a monitor has any
     * @param metrics adds to the process's own
     */
    public void serve(
            String migration,
            List<RoleRunner> runners,
            BooleanSupplier hasAllTables,
            Map<String, Route> pages,
            Consumer<Metrics> metrics) {
        Map<String, Route> routes = new HashMap<>(pages);
        routes.put(HEALTH, query -> health(runners, hasAllTables));
        routes.put("/metrics", query -> Metrics.scrape(migration, runners, metrics));
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer(exchange, routes).send(exchange);
            } catch (RuntimeException e) {
                LOG.warn("A request for the page or the metrics failed", e);
            }
        });
        server.start();
    }

    private Reply answer(HttpExchange exchange, Map<String, Route> routes) {
        if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            return Reply.text(405, "This server is read-only.").with("Allow", "GET, HEAD");
        }
        String path = exchange.getRequestURI().getPath();
        Route route = routes.getOrDefault(
                path,
                query -> Reply.text(404, "Every role has /health and /metrics, and parity-monitor has the page at /."));
        Supplier<Reply> reply =
                () -> route.answer(requireNonNullElse(exchange.getRequestURI().getQuery(), ""));
        // Health checks seldom have a way to send a token, so that answer holds nothing of the user's.
        return path.equals(HEALTH)
                ? reply.get()
                : AccessControl.refusal(http, exchange.getRequestHeaders()).orElseGet(reply);
    }

    private static Reply health(List<RoleRunner> runners, BooleanSupplier hasAllTables) {
        Map<String, String> roles = new TreeMap<>();
        runners.forEach(
                runner -> roles.put(runner.name().toString(), hasAllTables.getAsBoolean() ? state(runner) : "waiting"));
        return Reply.json(roles.containsValue("waiting") ? 503 : 200, roles);
    }

    private static String state(RoleRunner runner) {
        Collection<Health> tables = runner.health().values();
        if (runner.problem().isPresent() || tables.stream().anyMatch(table -> table.problem() != null)) {
            return "waiting";
        }
        return tables.isEmpty() ? "standby" : "working";
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
