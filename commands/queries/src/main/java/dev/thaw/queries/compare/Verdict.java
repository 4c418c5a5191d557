package dev.thaw.queries.compare;

import com.fasterxml.jackson.annotation.JsonValue;

/** What one run of a check showed. */
public enum Verdict {
    EQUAL("equal"),
    ROUNDING("rounding only"),
    DIFFERENT("different"),
    EMPTY("empty"),
    FAILED("failed");

    private final String words;

    Verdict(String words) {
        this.words = words;
    }

    boolean agrees() {
        return this == EQUAL || this == ROUNDING;
    }

    @JsonValue
    @Override
    public String toString() {
        return words;
    }
}
