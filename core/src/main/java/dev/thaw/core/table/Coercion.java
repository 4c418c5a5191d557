package dev.thaw.core.table;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Brings the Java values that applications use into the forms of {@link Values}, without changing what they mean. */
final class Coercion {
    private Coercion() {}

    static Object apply(Column column, Object given) {
        SourceType type = column.sourceType();
        try {
            Object value = switch (type.kind()) {
                case NUMBER -> number(given, type.scale());
                case FLOAT -> floating(given);
                case VARCHAR -> given instanceof CharSequence || given instanceof UUID ? given.toString() : null;
                case BINARY -> given instanceof byte[] bytes ? Binary.of(bytes) : only(Binary.class, given);
                case BOOLEAN -> only(Boolean.class, given);
                case DATE -> given instanceof String text ? Values.parse(type, text) : only(LocalDate.class, given);
                case TIME -> given instanceof String text ? Values.parse(type, text) : only(LocalTime.class, given);
                case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> timestamp(type, given);
                case VARIANT, OBJECT, ARRAY -> given instanceof String text ? json(column, text) : null;
            };
            if (value == null) {
                throw column.unfit(given, "is a " + given.getClass().getSimpleName() + ", which is no " + type);
            }
            return value;
        } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
            throw column.unfit(given, "does not fit " + type);
        }
    }

    private static @Nullable Object only(Class<?> type, Object given) {
        return type.isInstance(given) ? given : null;
    }

    private static @Nullable Object number(Object given, int scale) {
        if (given instanceof Long && scale == 0) {
            return given;
        }
        if (given instanceof BigDecimal number) {
            return Values.number(number, scale);
        }
        return given instanceof Number ? Values.number(new BigDecimal(given.toString()), scale) : null;
    }

    private static @Nullable Object floating(Object given) {
        if (given instanceof Double) {
            return given;
        }
        return given instanceof Float || given instanceof Integer ? ((Number) given).doubleValue() : null;
    }

    private static @Nullable Object timestamp(SourceType type, Object given) {
        if (given instanceof String text) {
            return Values.parse(type, text);
        } else if (given instanceof LocalDateTime local && type.kind() == SourceType.Kind.TIMESTAMP_NTZ) {
            return local.toInstant(ZoneOffset.UTC);
        } else if (given instanceof OffsetDateTime zoned) {
            return zoned.toInstant();
        } else if (given instanceof ZonedDateTime zoned) {
            return zoned.toInstant();
        }
        return only(Instant.class, given);
    }

    private static String json(Column column, String text) {
        String canonical;
        try {
            canonical = JsonText.canonical(text);
        } catch (UnfitException e) {
            throw column.unfit(text, e.getMessage());
        }
        SourceType.Kind kind = column.sourceType().kind();
        if ((kind == SourceType.Kind.OBJECT && canonical.charAt(0) != '{')
                || (kind == SourceType.Kind.ARRAY && canonical.charAt(0) != '[')) {
            throw column.unfit(text, "is no " + kind);
        }
        return canonical;
    }
}
