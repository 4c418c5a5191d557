package dev.thaw.operations.plan;

import dev.thaw.json.Json;
import dev.thaw.model.Formats;

/** Writes YAML by lines, so that it can have comments. Users' text stays text in it. */
final class Yaml {
    private final StringBuilder text = new StringBuilder();

    void line(int indent, String line) {
        text.append(" ".repeat(indent)).append(line).append('\n');
    }

    /** The text can quote users' data, and some YAML readers end a comment at any of Unicode's line breaks. */
    void comment(int indent, String comment) {
        line(indent, "# " + Formats.excerpt(comment, 1_000).replaceAll("[\\v\\uFFFE\\uFFFF]", " "));
    }

    /** Quotes whatever YAML might take for something other than text. */
    static String scalar(String value) {
        boolean plain = value.matches("[A-Za-z_][\\w.]*") && !value.matches("(?i)null|true|false|yes|no|on|off|y|n");
        return plain
                ? value
                : value.matches("(?s).*\\p{Cc}.*")
                        ? Json.MAPPER.valueToTree(value).toString()
                        : "'" + value.replace("'", "''") + "'";
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
