package dev.thaw.integration;

import dev.thaw.core.config.Environment;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.utils.Utils;

/** Stands before a service of the sandbox, and can hold all traffic, as a paused server would. */
final class TcpProxy implements AutoCloseable {
    private final String variable;
    private final String scheme;
    private final URI service;
    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Closeable> sockets = new ConcurrentLinkedQueue<>();
    private volatile CompletableFuture<Void> open = CompletableFuture.completedFuture(null);
    private volatile int generation;

    /** @param variable the one that holds the service's address */
    TcpProxy(Environment direct, String variable) throws IOException {
        String address = direct.require(variable);
        this.variable = variable;
        this.scheme = address.startsWith("http://") ? "http://" : "";
        this.service = URI.create(scheme.isEmpty() ? "tcp://" + address : address);
        threads.execute(this::accept);
    }

    Environment insteadIn(Environment environment) {
        Map<String, String> variables = new HashMap<>(environment.variables());
        variables.put(variable, scheme + "127.0.0.1:" + server.getLocalPort());
        return new Environment(variables);
    }

    void pause() {
        open = new CompletableFuture<>();
    }

    void resume() {
        open.complete(null);
    }

    /** Passes nothing more on the connections that are open now, and leaves them open. New ones work. */
    synchronized void forgetConnections() {
        generation++;
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                Socket client = server.accept();
                sockets.add(client);
                Socket upstream = new Socket(service.getHost(), service.getPort());
                sockets.add(upstream);
                int born = generation;
                threads.execute(() -> pass(client, upstream, born));
                threads.execute(() -> pass(upstream, client, born));
            } catch (IOException e) {
                close();
            }
        }
    }

    private void pass(Socket from, Socket to, int born) {
        byte[] buffer = new byte[16 << 10];
        try {
            for (int length; (length = from.getInputStream().read(buffer)) > 0 && born == generation; ) {
                open.join();
                to.getOutputStream().write(buffer, 0, length);
            }
            if (born == generation) {
                to.shutdownOutput();
            }
        } catch (IOException e) {
            Utils.closeQuietly(to, "socket");
        }
    }

    @Override
    public void close() {
        Utils.closeQuietly(server, "proxy");
        sockets.forEach(socket -> Utils.closeQuietly(socket, "socket"));
        resume();
        threads.shutdown();
    }
}
