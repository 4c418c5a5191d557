package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;

/** An OAuth server on loopback that gives one client tokens, signed with the key that a secured sandbox trusts. */
final class TokenServer implements AutoCloseable {
    static final String CLIENT = "thaw-client";
    static final String SECRET = "client-secret-7741";

    private final PrivateKey key;
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    TokenServer(Environment sandbox) throws IOException, GeneralSecurityException {
        String pem = Files.readString(Path.of(sandbox.require("SNOWFLAKE_PRIVATE_KEY_PATH")));
        key = KeyFactory.getInstance("RSA")
                .generatePrivate(
                        new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.replaceAll("-----.*-----", ""))));
        server.createContext("/", exchange -> {
            try (exchange) {
                String expected =
                        "Basic " + Base64.getEncoder().encodeToString((CLIENT + ":" + SECRET).getBytes(UTF_8));
                boolean known = expected.equals(exchange.getRequestHeaders().getFirst("Authorization"));
                String answer = known
                        ? "{\"access_token\": \"%s\", \"token_type\": \"Bearer\", \"expires_in\": 600}"
                                .formatted(token(Duration.ofMinutes(10)))
                        : "{\"error\": \"invalid_client\"}";
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(known ? 200 : 401, 0);
                exchange.getResponseBody().write(answer.getBytes(UTF_8));
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
    }

    /** For the sandbox's own user. */
    String token(Duration lasts) {
        Instant now = Instant.now();
        String signed = encode("{\"alg\": \"RS256\", \"kid\": \"sandbox\"}".getBytes(UTF_8)) + "."
                + encode("""
                        {"sub": "thaw", "iss": "sandbox", "aud": "kafka", "iat": %s, "exp": %s}""".formatted(now.getEpochSecond(), now.plus(lasts).getEpochSecond())
                        .getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(key);
            signature.update(signed.getBytes(UTF_8));
            return signed + "." + encode(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
