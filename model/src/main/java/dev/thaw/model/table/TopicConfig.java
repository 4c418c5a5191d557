package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.model.type.Encoding;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic of the user's from which a table's writes come.
 *
 * @param encodings by the name of a column or of its field
 */
public record TopicConfig(
        String name,
        Format format,
        Start start,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Encoding> encodings) {
    @SuppressWarnings("ConstantValue") // It is left out of the control log where it is empty.
    public TopicConfig {
        encodings = requireNonNullElse(encodings, Map.of());
    }

    public TopicConfig(String name, Format format, Start start) {
        this(name, format, start, Map.of());
    }

    public enum Format {
        JSON,
        AVRO,
        DEBEZIUM;

        public static Format parse(String text) {
            if (!text.matches("(?i)json|avro|debezium")) {
                throw new IllegalArgumentException("write json, avro or debezium.");
            }
            return valueOf(text.toUpperCase(Locale.ROOT));
        }
    }

    /** Where the records begin that Snowflake does not have yet. */
    public enum From {
        EARLIEST,
        LATEST,
        CONNECTOR,
        GROUP;

        public boolean followsAnotherReader() {
            return this == CONNECTOR || this == GROUP;
        }
    }

    /** @param group the consumer group that has fed Snowflake so far */
    public record Start(From from, @Nullable String group) {
        public static Start parse(String text) {
            if (!text.matches("(?i)earliest|latest|connector")) {
                throw new IllegalArgumentException("write earliest, latest, connector, or {group: NAME}.");
            }
            return new Start(From.valueOf(text.toUpperCase(Locale.ROOT)), null);
        }
    }
}
