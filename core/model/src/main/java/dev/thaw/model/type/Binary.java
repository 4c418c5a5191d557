package dev.thaw.model.type;

import java.util.HexFormat;

/** The value of a BINARY column. Held as upper-case hex, which makes it immutable and comparable. */
public record Binary(String hex) {
    public static Binary of(byte[] bytes) {
        return new Binary(HexFormat.of().withUpperCase().formatHex(bytes));
    }

    public byte[] bytes() {
        return HexFormat.of().parseHex(hex);
    }
}
