package dev.thaw.relay.format;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.type.BinaryType;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.DateType;
import dev.thaw.model.type.Encoding;
import dev.thaw.model.type.FloatType;
import dev.thaw.model.type.NumberType;
import dev.thaw.model.type.TimeType;
import dev.thaw.model.type.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says what the numbers and strings of one field stand for where no schema does. The user's word counts first. Otherwise the first
 * value that can be read in one way only settles the field, and until then any other is refused.
 */
final class FieldDecoder {
    private static final Pattern COUNT = Pattern.compile("-?\\d{1,19}(\\.\\d{1,30})?");

    /** So many characters of Base64 are never all hex digits by chance. */
    private static final int SURELY_HEX = 16;

    /** In a DATE, a smaller count is of days, or a date without its dashes. */
    private static final long LEAST_SECONDS = 100_000_000;

    /** Debezium's days for infinity lie between this and the greatest integer. */
    private static final long INFINITE_DAYS = 2_146_000_000;

    private final ColumnType type;
    private final Dialect dialect;
    private final Settled.Question question;
    private final Settled.Question contradicted;

    private FieldDecoder(ColumnType type, Dialect dialect, String field, Settled settled) {
        this.type = type;
        this.dialect = dialect;
        this.question = settled.about(field, type.kind());
        this.contradicted = settled.about(field, "contradicted");
    }

    static UnaryOperator<Object> of(
            String field, ColumnType type, Dialect dialect, @Nullable Encoding declared, Settled settled) {
        if (declared != null) {
            return value -> decode(value, declared, type);
        }
        FieldDecoder decoder = new FieldDecoder(type, dialect, field, settled);
        if (type.isTimestamp()) {
            return decoder::timestamp;
        } else if (type instanceof DateType) {
            return decoder::date;
        } else if (type instanceof TimeType) {
            return decoder::time;
        } else if (type instanceof BinaryType) {
            return decoder::binary;
        } else if (dialect.isBareDebezium() && (type instanceof NumberType || type instanceof FloatType)) {
            return decoder::number;
        }
        return dialect.isBareDebezium() && type.kind().equals("VARIANT") ? decoder::variant : UnaryOperator.identity();
    }

    /** A value that the encoding says nothing about stays as it is. */
    private static Object decode(Object value, Encoding encoding, ColumnType type) {
        if (value instanceof List<?> given) {
            List<@Nullable Object> elements = new ArrayList<>(given);
            elements.replaceAll(element -> element == null ? null : decode(element, encoding, type));
            return elements;
        } else if (encoding.isUnit()) {
            BigDecimal count = type instanceof NumberType || type instanceof FloatType ? null : count(value);
            if (count == null) {
                return value;
            }
            return type instanceof TimeType
                    ? Counts.time(count.longValueExact(), encoding)
                    : Counts.instant(count, encoding);
        }
        if (!(value instanceof String text)) {
            return value;
        }
        return switch (encoding.kind()) {
            case HEX -> Bytes.ofHex(text);
            case BASE64 -> Bytes.ofBase64(text);
            case BITS -> Bits.ofLittleEndian(Bytes.ofBase64(text), encoding.scale());
            case DECIMAL -> LogicalType.decimal(Bytes.ofBase64(text), encoding.scale());
            case JSON -> new JsonTrees.Document(text);
            default -> text;
        };
    }

    /** Null unless it is a number, or the text of one, that could be a count of time. */
    private static @Nullable BigDecimal count(Object value) {
        if (Counts.isCount(value)) {
            return BigDecimal.valueOf(((Number) value).longValue());
        }
        BigDecimal number = value instanceof Number
                        || (value instanceof String text && COUNT.matcher(text).matches())
                ? ColumnReaders.parse(value.toString())
                : null;
        return number != null
                        && Math.abs((long) number.scale()) <= 30
                        && number.toBigInteger().bitLength() < Long.SIZE
                ? number
                : null;
    }

    private Encoding settle(Supplier<@Nullable Encoding> evident, String doubt, String example) {
        Encoding settled = question.encoding();
        if (settled != null) {
            return settled;
        }
        Encoding shown = evident.get();
        if (shown == null) {
            throw ambiguous(doubt, example);
        }
        question.settle(shown);
        return shown;
    }

    private UnfitException ambiguous(String doubt, String example) {
        return new UnfitException(doubt + ". Say what the field holds under `topic.encodings`, such as " + example
                + ", then run `thaw init` and `thaw dead-letters retry`"
                + (dialect.isBareDebezium()
                        ? ". With the converter's `schemas.enable`, later records say it themselves"
                        : ""));
    }

    private Object timestamp(Object value) {
        BigDecimal given = count(value);
        if (given == null) {
            return value;
        }
        long count = given.longValue();
        if (given.signum() == 0 || Counts.isInfinite(count)) {
            return Counts.instant(count, Encoding.SECONDS);
        } else if (!Counts.isCount(value) || (!dialect.isBareDebezium() && question.encoding() == null)) {
            return Counts.instant(given, Counts.unitBySize(count));
        }
        Encoding evident = Counts.evidentUnit(count);
        Encoding unit = settle(
                () -> Counts.firstUnit(count, digits()), "is a count of time in an unknown unit", "microseconds");
        if (unit.equals(evident) || (evident == null && !contradicted.isSo())) {
            return Counts.instant(count, unit);
        }
        // The source's column may have got other digits. From here on, only a count that leaves no doubt is read.
        contradicted.affirm();
        if (evident == null || evident.scale() < unit.scale()) {
            throw ambiguous("may be in another unit, though earlier values were in " + unit, "microseconds");
        }
        // Or the earlier counts were misread, and only the user can put their rows right.
        throw ambiguous(
                "is in " + evident + ", and earlier values were read as " + unit
                        + ". Unless the source's column has changed, those were times near the start of 1970, so have their rows sent again",
                evident.toString());
    }

    /** Those of a second that the source may have. */
    private int digits() {
        return dialect == Dialect.DEBEZIUM_WITHOUT_NANOSECONDS ? Math.min(type.scale(), 6) : type.scale();
    }

    private Object date(Object value) {
        BigDecimal given = count(value);
        long size = given == null ? 0 : given.abs().longValue();
        return size < LEAST_SECONDS || (size >= INFINITE_DAYS && size <= Integer.MAX_VALUE) ? value : timestamp(value);
    }

    private Object time(Object value) {
        if (!Counts.isCount(value)) {
            return value;
        }
        long count = ((Number) value).longValue();
        Encoding unit = count == 0
                ? Encoding.SECONDS
                : settle(() -> unitOfDay(count), "is a count of time in an unknown unit", "microseconds");
        return Counts.time(count, unit);
    }

    private @Nullable Encoding unitOfDay(long count) {
        Encoding unit = Counts.evidentUnitOfDay(count, digits());
        // Another producer may mean a count since 1970, which would hardly come out as whole seconds.
        return unit == null || dialect.isDebezium() || count % Values.powerOfTen(unit.scale()) == 0 ? unit : null;
    }

    private Object binary(Object value) {
        if (!(value instanceof String text)
                || text.isEmpty()
                || (!dialect.isDebezium() && question.encoding() == null)) {
            return value;
        }
        return decode(text, settle(() -> encodingOfBytes(text), "may be hex or Base64", "base64"), type);
    }

    private @Nullable Encoding encodingOfBytes(String text) {
        if (!Bytes.isHex(text)) {
            return Bytes.isBase64(text) ? Encoding.BASE64 : null;
        } else if (!Bytes.isBase64(text)) {
            return Encoding.HEX;
        } else if (!text.equals(text.toLowerCase(Locale.ROOT))) {
            // Debezium's own hex is in lower case. With a schema, this may be the text of a column.
            return dialect.isBareDebezium() ? Encoding.BASE64 : null;
        }
        return text.length() >= SURELY_HEX ? Encoding.HEX : null;
    }

    private Object number(Object value) {
        if (!(value instanceof String text) || ColumnReaders.notFinite(text) != null) {
            return value;
        }
        String example = "decimal(" + type.scale() + ") with the source's scale, or bits";
        if (ColumnReaders.parse(text) != null) {
            settle(
                    () -> Bytes.isBase64(text) ? null : Encoding.TEXT,
                    "may be a number or Base64",
                    "text or " + example);
        } else if (text.isEmpty() || Bytes.isBase64(text)) {
            throw ambiguous("is Base64, of a decimal with an unknown scale or of bits", example);
        }
        return value;
    }

    private Object variant(Object value) {
        return value instanceof String text
                ? decode(text, settle(() -> encodingOfText(text), "may be JSON or text", "json"), type)
                : value;
    }

    private static @Nullable Encoding encodingOfText(String text) {
        Object tree = JsonTrees.parse(text).orElse(null);
        if (tree instanceof Map || tree instanceof List || tree instanceof String) {
            return Encoding.JSON;
        }
        String start = text.stripLeading();
        return tree != null || start.startsWith("{") || start.startsWith("[") || start.startsWith("null")
                ? null
                : Encoding.TEXT;
    }
}
