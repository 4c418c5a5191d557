package dev.thaw.sandbox;

import dev.thaw.sandbox.http.LoopbackServer;
import dev.thaw.sandbox.process.PrivateFiles;
import dev.thaw.sandbox.process.ServiceSettings;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Properties;

/** Ports and passwords. They are kept between starts, so that a shell that has read {@code env} goes on working. */
final class Access {
    // Below the range for outgoing connections, one of which could otherwise take the port of a killed service.
    private static final int FIRST_PORT = 15_000;
    private static final int LAST_PORT = 32_000;

    private final SecureRandom random = new SecureRandom();
    private final Properties values = new Properties();

    private Access() {}

    static Access restore(Path file) {
        Access access = new Access();
        if (Files.exists(file)) {
            try (Reader reader = Files.newBufferedReader(file)) {
                access.values.load(reader);
            } catch (IOException e) {
                throw new SandboxException("Cannot read " + file + ". Delete it to get new ports and passwords.", e);
            }
        }
        return access;
    }

    int port(String name) {
        String key = name + ".port";
        String previous = values.getProperty(key, "");
        if (previous.matches("\\d{5}") && isFree(Integer.parseInt(previous))) {
            return Integer.parseInt(previous);
        }
        int port = random.ints(1_000, FIRST_PORT, LAST_PORT)
                .filter(candidate -> !values.containsValue(Integer.toString(candidate)) && isFree(candidate))
                .findFirst()
                .orElseThrow(() -> new SandboxException(
                        "Cannot listen on " + ServiceSettings.HOST + ". Check that loopback networking is allowed."));
        values.setProperty(key, Integer.toString(port));
        return port;
    }

    String password(String name) {
        return (String) values.computeIfAbsent(name + ".password", key -> {
            byte[] secret = new byte[16];
            random.nextBytes(secret);
            return HexFormat.of().formatHex(secret);
        });
    }

    void save(Path file) {
        try {
            StringWriter text = new StringWriter();
            values.store(text, null);
            PrivateFiles.write(file, text.toString());
        } catch (IOException e) {
            throw new SandboxException("Cannot write " + file + ". Check the directory's rights and free space.", e);
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(LoopbackServer.address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
