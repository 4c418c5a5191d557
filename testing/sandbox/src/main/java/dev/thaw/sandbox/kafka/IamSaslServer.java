package dev.thaw.sandbox.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.sandbox.http.LoopbackServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.Security;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.jspecify.annotations.Nullable;

/** The broker's side of Amazon MSK's mechanism. It checks the request's signature against one access key, and no policy. */
final class IamSaslServer implements SaslServer {
    static final String MECHANISM = "AWS_MSK_IAM";

    private final String keyId;
    private final String secret;
    private boolean complete;

    private IamSaslServer(String keyId, String secret) {
        this.keyId = keyId;
        this.secret = secret;
    }

    static void register(String keyId, String secret) {
        Security.addProvider(new IamProvider(new SaslServerFactory() {
            @Override
            public SaslServer createSaslServer(
                    String mechanism,
                    String protocol,
                    String server,
                    Map<String, ?> properties,
                    CallbackHandler callbacks) {
                return new IamSaslServer(keyId, secret);
            }

            @Override
            public String[] getMechanismNames(Map<String, ?> properties) {
                return new String[] {MECHANISM};
            }
        }));
    }

    @SuppressWarnings("serial") // It is never serialized.
    private static final class IamProvider extends Provider {
        IamProvider(SaslServerFactory factory) {
            super(MECHANISM, "1", "The sandbox's imitation of IAM");
            putService(
                    new Service(
                            this,
                            "SaslServerFactory",
                            MECHANISM,
                            factory.getClass().getName(),
                            null,
                            null) {
                        @Override
                        public Object newInstance(Object unused) {
                            return factory;
                        }
                    });
        }
    }

    @Override
    public byte[] evaluateResponse(byte[] response) throws SaslException {
        try {
            JsonNode request = new ObjectMapper().readTree(response);
            if (!request.path("x-amz-credential").asText().startsWith(keyId + "/")
                    || !LoopbackServer.isSameSecret(
                            request.path("x-amz-signature").asText(), signature(request))) {
                throw new SaslAuthenticationException("Access denied");
            }
        } catch (IOException | GeneralSecurityException e) {
            throw new SaslException("Unreadable request", e);
        }
        complete = true;
        return "{\"version\": \"2020_10_22\", \"request-id\": \"sandbox\"}".getBytes(UTF_8);
    }

    /** Signature Version 4, of the presigned GET that the request stands for. */
    private String signature(JsonNode request) throws GeneralSecurityException {
        String query = Stream.of(
                        "Action",
                        "X-Amz-Algorithm",
                        "X-Amz-Credential",
                        "X-Amz-Date",
                        "X-Amz-Expires",
                        "X-Amz-SignedHeaders")
                .map(name -> name + "="
                        + URLEncoder.encode(
                                request.path(name.toLowerCase(Locale.ROOT)).asText(), UTF_8))
                .collect(joining("&"));
        String canonical = String.join(
                "\n", "GET", "/", query, "host:" + request.path("host").asText(), "", "host", hash(""));
        String scope = request.path("x-amz-credential").asText().substring(keyId.length() + 1);
        byte[] key = ("AWS4" + secret).getBytes(UTF_8);
        for (String part : scope.split("/", -1)) {
            key = hmac(key, part);
        }
        return HexFormat.of()
                .formatHex(hmac(
                        key,
                        String.join(
                                "\n",
                                "AWS4-HMAC-SHA256",
                                request.path("x-amz-date").asText(),
                                scope,
                                hash(canonical))));
    }

    private static String hash(String text) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    @Override
    public String getMechanismName() {
        return MECHANISM;
    }

    @Override
    public boolean isComplete() {
        return complete;
    }

    @Override
    public String getAuthorizationID() {
        return keyId;
    }

    @Override
    public byte[] unwrap(byte[] incoming, int offset, int length) {
        throw new IllegalStateException("The mechanism has no security layer.");
    }

    @Override
    public byte[] wrap(byte[] outgoing, int offset, int length) {
        return unwrap(outgoing, offset, length);
    }

    @Override
    public @Nullable Object getNegotiatedProperty(String name) {
        return null;
    }

    @Override
    public void dispose() {}
}
