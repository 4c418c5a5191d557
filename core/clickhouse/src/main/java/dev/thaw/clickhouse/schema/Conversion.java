package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.literal;
import static dev.thaw.clickhouse.ClickHouseSql.name;

import dev.thaw.model.table.Column;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.TargetType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The SQL that takes a stored column from one ClickHouse type to another, and that finds the values which would change on the way. */
record Conversion(Column from, Column to) {
    /** Never fails, so that it can be applied to the zeros in a tombstone too. */
    String value() {
        if (keepsValues()) {
            return to.targetType().nullable() ? name(from) : present();
        }
        String converted = convert(present(), from, to);
        return to.targetType().nullable() ? "if(isNull(%s), NULL, %s)".formatted(name(from), converted) : converted;
    }

    /** A condition for a value that does not come back the same. Empty if there can be none. */
    Optional<String> loss() {
        List<String> anyOf = new ArrayList<>();
        if (from.targetType().nullable() && !to.targetType().holdsNull()) {
            anyOf.add("isNull(" + name(from) + ")");
        }
        if (!keepsValues()) {
            anyOf.add("isNotNull(%s) AND toString(%s) != toString(%s)"
                    .formatted(name(from), convert(convert(present(), from, to), to, from), present()));
        }
        return anyOf.stream().reduce((one, other) -> one + " OR " + other);
    }

    private boolean keepsValues() {
        return from.targetType().base().equals(to.targetType().base());
    }

    private String present() {
        return from.targetType().nullable()
                ? "CAST(assumeNotNull(%s), %s)"
                        .formatted(name(from), literal(from.targetType().base().name()))
                : name(from);
    }

    /** Times go by way of UTC and of Thaw's own text, whatever zones the two types have. */
    private static String convert(String value, Column from, Column to) {
        TargetType old = from.targetType().base();
        TargetType type = to.targetType().base();
        String step = value;
        if (isTime(old) && type.isString()) {
            step = "toString(toDateTime64(%s, %s, 'UTC'))".formatted(value, Math.max(1, old.scale()));
            step = to.sourceType().isTimestamp() || from.sourceType().isTimestamp()
                    ? "rightPad(" + step + ", 29, '0')"
                    : "substring(" + step + ", 1, 10)";
        } else if (isTime(type) && (isTime(old) || old.isString())) {
            // With no digits of a second, ClickHouse reads a text from before 1970 as 1970.
            step = (old.isString() ? "toDateTime64OrZero(%s, %s, 'UTC')" : "toDateTime64(%s, %s, 'UTC')")
                    .formatted(value, Math.max(1, type.scale()));
        } else {
            // ClickHouse cannot cast every number to every other type, but it can read any from text.
            return "accurateCastOrDefault(CAST(%s, %s), %s)"
                    .formatted(value, literal(old.is(Kind.FLOAT) ? old.name() : "String"), literal(type.name()));
        }
        return "CAST(%s, %s)".formatted(step, literal(type.name()));
    }

    private static boolean isTime(TargetType type) {
        return type.is(Kind.DATE, Kind.DATE32, Kind.DATETIME, Kind.DATETIME64);
    }
}
