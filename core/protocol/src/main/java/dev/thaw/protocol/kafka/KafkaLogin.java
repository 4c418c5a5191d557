package dev.thaw.protocol.kafka;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** The client properties for TLS and SASL that follow from the environment. */
final class KafkaLogin {
    private static final String JAAS = "sasl.jaas.config";
    private static final String TOKEN_URL = "sasl.oauthbearer.token.endpoint.url";
    private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    /** By name, since the library is on the command's class path, and on a producer's only if its application brings it. */
    private static final Map<String, String> IAM = Map.ofEntries(
            entry("security.protocol", "SASL_SSL"),
            entry(JAAS, "software.amazon.msk.auth.iam.IAMLoginModule required;"),
            entry("sasl.client.callback.handler.class", "software.amazon.msk.auth.iam.IAMClientCallbackHandler"));

    private KafkaLogin() {}

    /** The user's properties, over those from the environment. A password implies TLS unless they say otherwise. */
    static Map<String, String> addTo(Map<String, String> given, Environment environment) {
        Map<String, String> all = new HashMap<>();
        environment.file("KAFKA_CA_FILE").ifPresent(file -> {
            all.putAll(Map.of("security.protocol", "SSL", "ssl.truststore.type", "PEM"));
            all.put("ssl.truststore.location", file.toString());
        });
        String mechanism = given.getOrDefault("sasl.mechanism", "PLAIN");
        if (mechanism.equals("AWS_MSK_IAM")) {
            all.putAll(IAM);
        } else if (given.containsKey(TOKEN_URL)) {
            all.putAll(oauth(requireNonNull(given.get(TOKEN_URL)), environment));
        }
        environment.find("KAFKA_USER").filter(user -> !all.containsKey(JAAS)).ifPresent(user -> {
            Class<?> module = mechanism.startsWith("SCRAM") ? ScramLoginModule.class : PlainLoginModule.class;
            String jaas = module.getName() + " required username=" + quote(user) + " password="
                    + quote(environment.require("KAFKA_PASSWORD")) + ";";
            all.putAll(Map.of("security.protocol", "SASL_SSL", "sasl.mechanism", mechanism, JAAS, jaas));
        });
        all.putAll(given);
        if (given.containsKey(JAAS)) {
            requireWellFormed(given.get(JAAS));
        }
        return all;
    }

    /** Kafka's client asks only those addresses for a token that a system property lists, so this adds the user's own. */
    private static synchronized Map<String, String> oauth(String tokenUrl, Environment environment) {
        List<String> allowed =
                List.of(System.getProperty(ALLOWED_URLS, tokenUrl).split(",", -1));
        System.setProperty(
                ALLOWED_URLS,
                Stream.concat(allowed.stream(), Stream.of(tokenUrl)).distinct().collect(joining(",")));
        Map<String, String> properties = new HashMap<>(Map.ofEntries(
                entry("security.protocol", "SASL_SSL"),
                entry("sasl.mechanism", "OAUTHBEARER"),
                entry(JAAS, OAuthBearerLoginModule.class.getName() + " required;"),
                entry("sasl.login.callback.handler.class", OAuthBearerLoginCallbackHandler.class.getName())));
        environment.find("KAFKA_USER").ifPresent(client -> {
            properties.put("sasl.oauthbearer.client.credentials.client.id", client);
            properties.put("sasl.oauthbearer.client.credentials.client.secret", environment.require("KAFKA_PASSWORD"));
        });
        return properties;
    }

    private static String quote(String text) {
        return '"' + text.replaceAll("[\\\\\"]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r") + '"';
    }

    private static void requireWellFormed(String jaas) {
        try {
            JaasContext.loadClientContext(Map.of(JAAS, new Password(jaas)));
        } catch (IllegalArgumentException e) {
            // Not passed on, since Kafka's message quotes pieces of the password.
            throw ThawException.misconfigured(
                    "`" + JAAS
                            + "` under `kafka:` is malformed. Check its quotes and its last semicolon, or set KAFKA_USER and KAFKA_PASSWORD instead.");
        }
    }
}
