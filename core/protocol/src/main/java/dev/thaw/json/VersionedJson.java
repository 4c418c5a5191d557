package dev.thaw.json;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.core.ThawException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Objects;
import java.util.stream.Stream;

/** The JSON that Thaw stores: {@code {"format": 1, "value": ...}}. */
public final class VersionedJson {
    public static final int FORMAT = 1;

    private VersionedJson() {}

    /** Marks a type whose JSON has changed since format 1. Its earlier formats are still read. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Format {
        int value();
    }

    private record Envelope(Number format, Object value) {}

    public static byte[] write(Object value) {
        return write(value, formatOf(value.getClass()));
    }

    /** For a type that cannot bear a {@link Format}. */
    public static byte[] write(Object value, Number format) {
        try {
            return Json.MAPPER.writeValueAsBytes(new Envelope(format, Json.MAPPER.valueToTree(value)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> T read(byte[] bytes, Class<T> type) {
        return read(bytes, type, formatOf(type));
    }

    public static <T> T read(byte[] bytes, Class<T> type, int latestFormat) {
        try {
            JsonNode envelope = Json.MAPPER.readTree(bytes);
            requireKnown(envelope.path("format").asInt(), latestFormat, type.getSimpleName());
            return Json.MAPPER.treeToValue(envelope.get("value"), type);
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
