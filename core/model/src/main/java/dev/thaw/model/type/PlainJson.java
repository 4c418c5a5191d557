package dev.thaw.model.type;

import java.util.Arrays;

/**
 * Recognises the commonest JSON that {@link JsonText} would leave as it is, in one pass and with no allocation. It says
 * no to whatever needs thought: escapes, non-ASCII text, exponents, and great length or depth.
 */
public final class PlainJson {
    private static final int MAX_BYTES = 50_000;
    private static final int MAX_DEPTH = 50;
    private static final int MAX_NUMBER_BYTES = 38;
    private static final int NO = -1;

    private PlainJson() {}

    public static boolean matches(byte[] json, int from, int to) {
        return to - from <= MAX_BYTES && value(json, from, to, 0) == to;
    }

    /** This and the methods below return where their part ends, or {@link #NO}. */
    private static int value(byte[] json, int at, int end, int depth) {
        if (at >= end || depth > MAX_DEPTH) {
            return NO;
        }
        return switch (json[at]) {
            case '"' -> string(json, at, end);
            case '{' -> members(json, at + 1, end, depth + 1);
            case '[' -> elements(json, at + 1, end, depth + 1);
            case 't' -> word(json, at, end, "true");
            case 'f' -> word(json, at, end, "false");
            case 'n' -> word(json, at, end, "null");
            default -> number(json, at, end);
        };
    }

    private static int members(byte[] json, int from, int end, int depth) {
        int lastKey = NO;
        int lastKeyEnd = NO;
        for (int at = from; is(json, at, end, '"'); at++) {
            int colon = string(json, at, end);
            if (!is(json, colon, end, ':')
                    || (lastKey != NO && Arrays.compare(json, lastKey, lastKeyEnd, json, at + 1, colon - 1) >= 0)) {
                return NO;
            }
            lastKey = at + 1;
            lastKeyEnd = colon - 1;
            at = value(json, colon + 1, end, depth);
            if (!is(json, at, end, ',')) {
                return is(json, at, end, '}') ? at + 1 : NO;
            }
        }
        return is(json, from, end, '}') ? from + 1 : NO;
    }

    private static int elements(byte[] json, int from, int end, int depth) {
        int at = is(json, from, end, ']') ? from : value(json, from, end, depth);
        while (is(json, at, end, ',')) {
            at = value(json, at + 1, end, depth);
        }
        return is(json, at, end, ']') ? at + 1 : NO;
    }

    private static int string(byte[] json, int from, int end) {
        // Bytes are signed, so non-ASCII ones are below a space too.
        for (int at = from + 1; at < end && json[at] >= ' ' && json[at] != '\\'; at++) {
            if (json[at] == '"') {
                return at + 1;
            }
        }
        return NO;
    }

    /** No zero in front, none at the end of a fraction, and no minus zero. */
    private static int number(byte[] json, int from, int end) {
        int first = json[from] == '-' ? from + 1 : from;
        int point = is(json, first, end, '0') ? first + 1 : digits(json, first, end);
        int last = is(json, point, end, '.') ? digits(json, point + 1, end) : point;
        boolean plain = point > first
                && last - from <= MAX_NUMBER_BYTES
                && (last > point ? json[last - 1] > '0' : first == from || json[first] != '0');
        return plain ? last : NO;
    }

    private static int digits(byte[] json, int from, int end) {
        int at = from;
        while (at < end && json[at] >= '0' && json[at] <= '9') {
            at++;
        }
        return at;
    }

    private static int word(byte[] json, int from, int end, String word) {
        for (int i = 0; i < word.length(); i++) {
            if (!is(json, from + i, end, word.charAt(i))) {
                return NO;
            }
        }
        return from + word.length();
    }

    private static boolean is(byte[] json, int at, int end, char wanted) {
        return at != NO && at < end && json[at] == wanted;
    }
}
