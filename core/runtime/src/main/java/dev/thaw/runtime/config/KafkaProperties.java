package dev.thaw.runtime.config;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The {@code kafka} section. Kafka takes neither {@code no} nor {@code 30_000}, so these are spelt its way. */
final class KafkaProperties {
    private KafkaProperties() {}

    static void respell(Map<String, String> properties, Settings section) {
        properties.replaceAll((key, text) -> {
            try {
                return switch (type(key)) {
                    case BOOLEAN -> Boolean.toString(Scalar.flag(text));
                    case SHORT, INT, LONG, DOUBLE ->
                        Scalar.wholeNumber(text).map(String::valueOf).orElse(text);
                    default -> text;
                };
            } catch (IllegalArgumentException e) {
                throw section.error(key, "is wrong: " + e.getMessage());
            }
        });
    }

    private static ConfigDef.Type type(String key) {
        return Stream.of(ProducerConfig.configDef(), ConsumerConfig.configDef(), AdminClientConfig.configDef())
                .map(client -> client.configKeys().get(key))
                .filter(Objects::nonNull)
                .map(ConfigDef.ConfigKey::type)
                .findFirst()
                .orElse(ConfigDef.Type.STRING);
    }
}
