package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.model.type.Encoding;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic of the user's from which a table's writes come.
 *
 * @param encodings by the name of a column or of its field
 * @param timezone that of a time which has no offset, for a column that needs one. Null for UTC
 * @param placeholder Debezium's {@code unavailable.value.placeholder}, if that is not its default
 */
public record TopicConfig(
        String name,
        Format format,
        Start start,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Encoding> encodings,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ZoneId timezone,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String placeholder) {
    @SuppressWarnings("ConstantValue") // It is left out of the control log where it is empty.
    public TopicConfig {
        encodings = requireNonNullElse(encodings, Map.of());
    }

    public TopicConfig(String name, Format format, Start start) {
        this(name, format, start, Map.of(), null, null);
    }

    public static ZoneId parseTimezone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("write the name of a time zone, such as America/Los_Angeles.", e);
        }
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
