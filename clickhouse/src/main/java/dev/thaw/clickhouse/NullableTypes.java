package dev.thaw.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Identifiers;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a type hold NULL wherever it has a single value. Without that, {@code JSONExtract} puts a zero for one that is missing. */
final class NullableTypes {
    private static final Pattern CONTAINER = Pattern.compile("(?s)(Array|LowCardinality|Map|Tuple)\\((.*)\\)");
    private static final Pattern NAMED = Pattern.compile("(?s)((?:\\w+|`[^`]*`) )(.*)");
    private static final Pattern HOLDS_NULL = Pattern.compile("Nullable|Variant|Dynamic|JSON");

    private NullableTypes() {}

    /** @param type as the server prints it, or an element of a tuple with its name */
    static String of(String type) {
        Matcher named = NAMED.matcher(type);
        Matcher container = CONTAINER.matcher(type);
        if (named.matches()) {
            return named.group(1) + of(named.group(2));
        } else if (!container.matches()) {
            return HOLDS_NULL.matcher(type).lookingAt() ? type : "Nullable(" + type + ")";
        }
        List<String> elements = Identifiers.splitList(container.group(2));
        return container.group(1).equals("Map")
                ? "Map(" + elements.get(0) + ", " + of(elements.get(1)) + ")"
                : elements.stream().map(NullableTypes::of).collect(joining(", ", container.group(1) + "(", ")"));
    }
}
