package dev.thaw.model.table;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL names as people type them: bare, or in double quotes with inner quotes doubled. */
public final class Identifiers {
    private static final Pattern PART = Pattern.compile("\\s*(?:\"((?:[^\"]|\"\")++)\"|([^\".]++))\\s*(\\.(?=.)|$)");
    private static final Pattern PLAIN = Pattern.compile("[A-Z_][A-Z0-9_$]*");

    private Identifiers() {}

    /** Splits a dotted name. Bare parts go through {@code fold}. Returns nothing if the name is malformed. */
    static List<String> split(String name, UnaryOperator<String> fold) {
        List<String> parts = new ArrayList<>();
        Matcher part = PART.matcher(name);
        for (int at = 0; at < name.length(); at = part.end()) {
            if (!part.region(at, name.length()).lookingAt()) {
                return List.of();
            }
            String quoted = part.group(1);
            parts.add(
                    quoted != null
                            ? quoted.replace("\"\"", "\"")
                            : fold.apply(part.group(2).strip()));
        }
        return parts;
    }

    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** A name as Snowflake stores it, from the way that SQL spells it. */
    public static String resolve(String written) {
        return written.startsWith("\"")
                ? written.substring(1, written.length() - 1).replace("\"\"", "\"")
                : written.toUpperCase(Locale.ROOT);
    }

    /** A Snowflake name, in quotes only if it needs them. */
    public static String display(String name) {
        return PLAIN.matcher(name).matches() ? name : quote(name);
    }

    /** The names that a typed one may mean. Letter case matters only in quotes, or where it is Snowflake's own. */
    public static List<String> candidates(String typed, List<String> names) {
        List<String> exact = names.stream()
                .filter(name -> quote(name).equals(typed) || display(name).equals(typed))
                .toList();
        return exact.isEmpty() ? names.stream().filter(typed::equalsIgnoreCase).toList() : exact;
    }

    /** Rewrites a name with letters, digits and underscores alone, as Kafka and Avro need. */
    public static String ascii(String name) {
        return name.codePoints()
                .mapToObj(c -> c < 128 && (Character.isLetterOrDigit(c) || c == '_')
                        ? Character.toString(c)
                        : "_x" + Integer.toHexString(c) + "_")
                .collect(joining());
    }

    /** Splits a list at the commas that are outside quotes and parentheses. */
    public static List<String> splitList(String list) {
        List<String> items = new ArrayList<>();
        int start = 0;
        int depth = 0;
        boolean quoted = false;
        for (int at = 0; at < list.length(); at++) {
            char next = list.charAt(at);
            quoted ^= next == '"';
            depth += quoted ? 0 : next == '(' ? 1 : next == ')' ? -1 : 0;
            if (next == ',' && depth == 0 && !quoted) {
                items.add(list.substring(start, at).strip());
                start = at + 1;
            }
        }
        if (!list.isBlank()) {
            items.add(list.substring(start).strip());
        }
        return items;
    }
}
