package dev.thaw.relay.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.table.UnfitException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** Bytes in text, and text in bytes. */
final class Bytes {
    private static final Pattern BASE64 = Pattern.compile("[\\w+/-]++={0,2}");

    private Bytes() {}

    static boolean isBase64(String text) {
        return text.length() % 4 == 0 && BASE64.matcher(text).matches();
    }

    static boolean isHex(String text) {
        return text.length() % 2 == 0 && text.chars().allMatch(HexFormat::isHexDigit);
    }

    /** In either alphabet, since Debezium offers both. */
    static byte[] ofBase64(String text) {
        try {
            return Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
        } catch (IllegalArgumentException e) {
            throw new UnfitException("is not Base64. Say what it is under `topic.encodings`, or mend the producer");
        }
    }

    static byte[] ofHex(String text) {
        try {
            return HexFormat.of().parseHex(text);
        } catch (IllegalArgumentException e) {
            throw new UnfitException("is not hex. If it is Base64, say so under `topic.encodings`");
        }
    }

    /** Empty unless they are UTF-8. */
    static Optional<String> text(byte[] bytes) {
        return Optional.of(new String(bytes, UTF_8)).filter(text -> Arrays.equals(text.getBytes(UTF_8), bytes));
    }
}
