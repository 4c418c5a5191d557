package dev.thaw.sandbox.snowflake.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.sandbox.http.LoopbackServer;
import dev.thaw.sandbox.process.ServiceSettings;
import dev.thaw.sandbox.snowflake.SnowflakeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.time.Clock;
import java.util.Base64;
import java.util.Locale;

/** Decides whether a login request proves that it is from the one user. */
record Credentials(ServiceSettings settings, Clock clock) {
    private static final String FINGERPRINT = "fingerprint";

    void require(JsonNode request) {
        boolean isUser = request.path("LOGIN_NAME").asText().equalsIgnoreCase(settings.user());
        boolean hasKey = settings.has(SnowflakeServer.PUBLIC_KEY);
        String token = request.path("TOKEN").asText();
        switch (request.path("AUTHENTICATOR").asText().toUpperCase(Locale.ROOT)) {
            case "SNOWFLAKE_JWT" ->
                refuseUnless(
                        isUser
                                && hasKey
                                && isOwnKeys(token, request.path("ACCOUNT_NAME").asText()),
                        "390144",
                        "JWT token is invalid.");
            case "OAUTH" ->
                refuseUnless(
                        hasKey && claims(token).path("sub").asText().equalsIgnoreCase(settings.user()),
                        "390303",
                        "Invalid OAuth access token.");
            case "PROGRAMMATIC_ACCESS_TOKEN" ->
                refuseUnless(
                        isUser && LoopbackServer.isSameSecret(token, settings.password()),
                        "394400",
                        "Programmatic access token is invalid.");
            default ->
                refuseUnless(
                        isUser
                                && !hasKey
                                && LoopbackServer.isSameSecret(
                                        request.path("PASSWORD").asText(), settings.password()),
                        "390100",
                        "Incorrect username or password was specified.");
        }
    }

    private boolean isOwnKeys(String token, String account) {
        JsonNode claims = claims(token);
        String subject = account.toUpperCase(Locale.ROOT) + "." + settings.user();
        return claims.path("sub").asText().equals(subject)
                && claims.path("iss")
                        .asText()
                        .equals(subject + ".SHA256:" + claims.path(FINGERPRINT).asText());
    }

    /** Those of a JWT that the key has signed and that has not expired, with the key's fingerprint. Of any other, none. */
    private JsonNode claims(String token) {
        String[] parts = token.split("\\.", -1);
        if (parts.length != 3) {
            return MissingNode.getInstance();
        }
        try {
            byte[] key = Files.readAllBytes(Path.of(settings.extra(SnowflakeServer.PUBLIC_KEY)));
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(key)));
            signature.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
            ObjectNode claims =
                    new ObjectMapper().readValue(Base64.getUrlDecoder().decode(parts[1]), ObjectNode.class);
            claims.put(
                    FINGERPRINT,
                    Base64.getEncoder()
                            .encodeToString(MessageDigest.getInstance("SHA-256").digest(key)));
            boolean valid = signature.verify(Base64.getUrlDecoder().decode(parts[2]))
                    && claims.path("exp").asLong() > clock.instant().getEpochSecond();
            return valid ? claims : MissingNode.getInstance();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException malformed) {
            return MissingNode.getInstance();
        }
    }

    private static void refuseUnless(boolean valid, String code, String message) {
        if (!valid) {
            throw new SnowflakeException(code, "08004", message);
        }
    }
}
