package dev.thaw.core;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Objects;
import java.util.stream.Stream;

/** The JSON that Thaw stores: {@code {"format": 1, "value": ...}}. */
public final class Stored {
    public static final int FORMAT = 1;

    public static final ObjectMapper JSON = JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .build();

    private Stored() {}

    /** Marks a type whose JSON has changed since format 1. Its earlier formats are still read. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Format {
        int value();
    }

    private record Envelope(int format, Object value) {}

    public static byte[] write(Object value) {
        try {
            return JSON.writeValueAsBytes(new Envelope(formatOf(value.getClass()), JSON.valueToTree(value)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> T read(byte[] bytes, Class<T> type) {
        try {
            JsonNode envelope = JSON.readTree(bytes);
            requireKnown(envelope.path("format").asInt(), formatOf(type), type.getSimpleName());
            return JSON.treeToValue(envelope.get("value"), type);
        } catch (IOException e) {
            throw new ThawException(
                    ThawException.Kind.REFUSED,
                    "A stored " + type.getSimpleName() + " cannot be read. Only Thaw may write to its own topics.",
                    e);
        }
    }

    private static int formatOf(Class<?> type) {
        return Stream.concat(Stream.of(type), Stream.of(type.getInterfaces()))
                .map(declaring -> declaring.getAnnotation(Format.class))
                .filter(Objects::nonNull)
                .mapToInt(Format::value)
                .findFirst()
                .orElse(FORMAT);
    }

    public static void requireKnown(int format, String what) {
        requireKnown(format, FORMAT, what);
    }

    private static void requireKnown(int format, int latest, String what) {
        if (format < FORMAT || format > latest) {
            throw ThawException.refused(
                    "A stored %s has format %s, and this release reads up to format %s. Upgrade Thaw."
                            .formatted(what, format, latest));
        }
    }
}
