package dev.thaw.core.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A mapping in a YAML file. Every complaint names the file and the key. */
public final class Section {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("([+-]?)(?:(\\d{1,18})|0x(\\p{XDigit}{1,15}))");

    private final Path file;
    private final String prefix;
    private final JsonNode node;
    private final Environment environment;

    private Section(Path file, String prefix, JsonNode node, Environment environment) {
        this.file = file;
        this.prefix = prefix;
        this.node = node;
        this.environment = environment;
    }

    public static Section read(Path file, Environment environment) {
        JsonNode root = YamlFile.read(file);
        if (!root.isObject()) {
            throw ThawException.misconfigured(file + " holds no settings. It needs `key: value` lines.");
        }
        return new Section(file, "", root, environment);
    }

    /** Refuses any other key. */
    public Section allow(String... known) {
        for (String key : keys()) {
            if (!List.of(known).contains(key)) {
                throw error(key, "is not a setting. Known here: " + String.join(", ", known) + ".");
            }
        }
        return this;
    }

    public List<String> keys() {
        return node.properties().stream().map(Map.Entry::getKey).toList();
    }

    public boolean has(String key) {
        return node.hasNonNull(key);
    }

    public boolean isSection(String key) {
        return node.path(key).isObject();
    }

    public String text(String key) {
        return findText(key).orElseThrow(() -> error(key, "is missing. Add it."));
    }

    public Optional<String> findText(String key) {
        return has(key) ? Optional.of(expand(key, scalar(key, node.get(key)))) : Optional.empty();
    }

    /** The parser reports a bad value by throwing {@link IllegalArgumentException}. */
    public <T> T parse(String key, Function<String, T> parser) {
        try {
            return parser.apply(text(key));
        } catch (IllegalArgumentException e) {
            throw error(key, "is wrong: " + e.getMessage());
        }
    }

    public Duration duration(String key, Duration otherwise) {
        return has(key) ? parse(key, Words::parseDuration) : otherwise;
    }

    public int integer(String key, int otherwise, int min, int max) {
        if (!has(key)) {
            return otherwise;
        }
        return wholeNumber(text(key))
                .filter(number -> number >= min && number <= max)
                .orElseThrow(() -> error(key, "must be a whole number from " + min + " to " + max + "."))
                .intValue();
    }

    /** Reads decimal digits, even after a leading zero, or hex digits after 0x. Underscores may group them. */
    static Optional<Long> wholeNumber(String text) {
        Matcher number = WHOLE_NUMBER.matcher(text.replace("_", ""));
        if (!number.matches()) {
            return Optional.empty();
        }
        return Optional.of(
                number.group(2) != null
                        ? Long.parseLong(number.group(1) + number.group(2))
                        : Long.parseLong(number.group(1) + number.group(3), 16));
    }

    /** False if it is absent. */
    public boolean flag(String key) {
        return switch (findText(key).orElse("false").toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw error(key, "is wrong: write true or false.");
        };
    }

    /** A list, or one value standing for a list of one. */
    public List<String> texts(String key) {
        return verbatim(key).stream().map(text -> expand(key, text)).toList();
    }

    /** Like {@link #texts}, with variables left for a shell to expand, which keeps their values from being run. */
    public List<String> verbatim(String key) {
        return items(key).stream().map(item -> scalar(key, item)).toList();
    }

    /** An absent section reads as an empty one. */
    public Section section(String key) {
        return child(key, has(key) ? node.get(key) : MissingNode.getInstance());
    }

    public List<Section> sections(String key) {
        List<JsonNode> items = items(key);
        return IntStream.range(0, items.size())
                .mapToObj(i -> child(key + "[" + i + "]", items.get(i)))
                .toList();
    }

    public ThawException error(String key, String complaint) {
        return ThawException.misconfigured(file + ": `" + prefix + key + "` " + complaint);
    }

    private List<JsonNode> items(String key) {
        if (!has(key)) {
            return List.of();
        }
        return node.get(key).isArray() ? node.get(key).valueStream().toList() : List.of(node.get(key));
    }

    private Section child(String key, JsonNode child) {
        if (!child.isObject() && !child.isMissingNode()) {
            throw error(key, "must hold `key: value` pairs.");
        }
        return new Section(file, prefix + key + ".", child, environment);
    }

    private String scalar(String key, JsonNode value) {
        if (!value.isValueNode() || value.isNull()) {
            throw error(key, "must be a plain value. Put it in quotes if it has a colon or brackets.");
        }
        return value.asText();
    }

    private String expand(String key, String text) {
        return VARIABLE.matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(environment
                        .find(match.group(1))
                        .orElseThrow(
                                () -> error(key, "needs the environment variable " + match.group(1) + ". Set it."))));
    }
}
