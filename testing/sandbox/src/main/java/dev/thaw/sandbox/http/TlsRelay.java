package dev.thaw.sandbox.http;

import dev.thaw.sandbox.process.ServiceSettings;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts TLS in front of a service's port, as a load balancer would. ClickHouse's library cannot serve HTTPS itself. */
public final class TlsRelay {
    public static final String PORT = "tlsPort";

    private static final Logger LOG = LoggerFactory.getLogger(TlsRelay.class);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int servicePort;

    private TlsRelay(int servicePort) {
        this.servicePort = servicePort;
    }

    /** Runs until the process ends. */
    public static void startIfSecured(ServiceSettings settings) throws IOException, GeneralSecurityException {
        if (!settings.has(PORT)) {
            return;
        }
        char[] password = settings.extra(ServiceSettings.KEY_STORE_PASSWORD).toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(new File(settings.extra(ServiceSettings.KEY_STORE)), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        ServerSocket server = context.getServerSocketFactory().createServerSocket();
        server.bind(LoopbackServer.address(Integer.parseInt(settings.extra(PORT))));
        TlsRelay relay = new TlsRelay(settings.port());
        relay.threads.execute(() -> relay.accept(server));
    }

    private void accept(ServerSocket server) {
        try (server) {
            while (true) {
                Socket client = server.accept();
                Socket service = new Socket(InetAddress.getLoopbackAddress(), servicePort);
                threads.execute(() -> copy(client, service));
                threads.execute(() -> copy(service, client));
            }
        } catch (IOException e) {
            LOG.error("The TLS port has stopped", e);
        }
    }

    private static void copy(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            LOG.debug("A connection has ended", e);
        }
    }
}
