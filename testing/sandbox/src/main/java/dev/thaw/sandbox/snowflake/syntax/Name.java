package dev.thaw.sandbox.snowflake.syntax;

import java.util.List;
import java.util.stream.Collectors;

/** A dotted name whose parts are exact: what was unquoted is already in upper case. */
public record Name(List<String> parts) {
    public static Name of(String... parts) {
        return new Name(List.of(parts));
    }

    public String last() {
        return parts.get(parts.size() - 1);
    }

    public Name parent() {
        return new Name(parts.subList(0, parts.size() - 1));
    }

    public boolean startsWith(Name prefix) {
        return prefix.parts.size() <= parts.size()
                && parts.subList(0, prefix.parts.size()).equals(prefix.parts);
    }

    public boolean endsWith(Name suffix) {
        int start = parts.size() - suffix.parts.size();
        return start >= 0 && parts.subList(start, parts.size()).equals(suffix.parts);
    }

    @Override
    public String toString() {
        return parts.stream()
                .map(part -> part.matches("[A-Z_][A-Z0-9_$]*") && !Tokens.isReserved(part)
                        ? part
                        : '"' + part.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining("."));
    }
}
