package dev.thaw.core.config;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Reads the {@code kafka} section. Kafka takes neither {@code no} nor {@code 30_000}, so these are spelt its way. */
final class KafkaProperties {
    private KafkaProperties() {}

    static Map<String, String> read(Section kafka) {
        return kafka.keys().stream().collect(Collectors.toUnmodifiableMap(key -> key, key -> value(kafka, key)));
    }

    private static String value(Section kafka, String key) {
        String text = kafka.text(key);
        return switch (type(key)) {
            case BOOLEAN -> Boolean.toString(kafka.flag(key));
            case SHORT, INT, LONG, DOUBLE ->
                Section.wholeNumber(text).map(String::valueOf).orElse(text);
            default -> text;
        };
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
