package dev.thaw.sandbox.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The JDK's HTTP server as the stand-ins use it: on loopback, with a thread for each request in progress. */
public final class LoopbackServer {
    private static final Logger LOG = LoggerFactory.getLogger(LoopbackServer.class);

    private LoopbackServer() {}

    public static AutoCloseable start(int port, HttpHandler handler) throws IOException {
        return start(address(port), handler);
    }

    /** For a container, whose clients are not on its loopback. */
    public static AutoCloseable start(InetSocketAddress address, HttpHandler handler) throws IOException {
        // Headers and body are written apart, and Nagle's algorithm would hold the body back for 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        // Clients pool connections, and report an error when they find one closed.
        System.setProperty("sun.net.httpserver.idleInterval", "3600");
        HttpServer server = HttpServer.create(address, 256);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", exchange -> {
            try (exchange) {
                handler.handle(exchange);
            } catch (RuntimeException e) {
                LOG.error("Failed to answer {}", exchange.getRequestURI().getPath(), e);
            }
        });
        server.start();
        return () -> server.stop(0);
    }

    public static InetSocketAddress address(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    public static void respond(HttpExchange exchange, int status, String contentType, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", contentType);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    /** Compares in constant time. */
    public static boolean isSameSecret(String given, String expected) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
    }
}
