package dev.thaw.runtime.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.core.ThawException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Reads a YAML 1.2 file into a tree whose scalars are null, or text as it was typed. The tree is built from the parser's
 * events, since the library's own composer limits neither the depth nor what aliases expand to. No message quotes a
 * value, which may be a password.
 */
final class YamlFile {
    private static final int MAX_MEGABYTES = 4;
    private static final int MAX_SIZE = MAX_MEGABYTES << 20;
    private static final int MAX_DEPTH = 50;
    private static final Pattern NULL = Pattern.compile("~|null|Null|NULL|");
    private static final Pattern CURLY_QUOTE = Pattern.compile("[“”„‘’]");

    /** A whole value, or a part of a dotted name. Curly quotes within a sentence are just text. */
    private static final Pattern IN_CURLY_QUOTES =
            Pattern.compile("(?:[\\w$]++\\.)*+[“”„‘’][^“”„‘’\"]*+[“”‘’\"](?:\\.\\S++)?");

    private static final String CURLY_QUOTES =
            "this has curly quotes, as a word processor writes them. Use straight ones: \" or '.";

    /** Where YAML needs a plain space: in an indent, or after a colon or dash. */
    private static final Pattern NO_BREAK_SPACE = Pattern.compile("^ *-?\u00A0|:\u00A0");

    private static final String NO_BREAK_SPACES =
            "this has a no-break space, as text copied from a web page does. Type the spaces again.";

    private final Path file;
    private final Iterator<Event> events;
    private final Map<Anchor, Anchored> anchors = new HashMap<>();

    /** The nodes and characters so far, as if each alias had been written out. */
    private long size;

    private record Anchored(JsonNode node, long size) {}

    private YamlFile(Path file, String text) {
        this.file = file;
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(MAX_SIZE)
                .setBufferSize(text.length() + 1)
                .build();
        this.events = new Parse(settings).parseString(text).iterator();
    }

    /** A file with nothing in it gives a null node. */
    static JsonNode read(Path file) {
        String text = text(file);
        try {
            return new YamlFile(file, text).document();
        } catch (MarkedYamlEngineException e) {
            throw explain(file, text.lines().toList(), e);
        } catch (YamlEngineException e) {
            throw ThawException.misconfigured(file + " is not valid YAML: " + e.getMessage() + ".");
        }
    }

    /** The parser does not know the look-alikes of quotes and spaces, and stumbles only later. */
    private static ThawException explain(Path file, List<String> lines, MarkedYamlEngineException failure) {
        int end = line(failure.getProblemMark());
        int start = failure.getContextMark().isPresent() ? line(failure.getContextMark()) : Math.max(1, end - 1);
        for (int line = start; line <= Math.min(end, lines.size()); line++) {
            if (NO_BREAK_SPACE.matcher(lines.get(line - 1)).find()) {
                return error(file, line, NO_BREAK_SPACES);
            }
            if (CURLY_QUOTE.matcher(lines.get(line - 1)).find()) {
                return error(file, line, CURLY_QUOTES);
            }
        }
        return ThawException.misconfigured(
                file + " is not valid YAML near line " + end + ": " + failure.getProblem() + ".");
    }

    private static String text(Path file) {
        try {
            if (Files.size(file) > MAX_SIZE) {
                throw ThawException.misconfigured(
                        file + " is larger than " + MAX_MEGABYTES + " MB. Check the path, or split the file.");
            }
            return Files.readString(file);
        } catch (NoSuchFileException e) {
            throw ThawException.misconfigured("There is no file " + file + ". Check the path.");
        } catch (CharacterCodingException e) {
            throw ThawException.misconfigured(file + " is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException e) {
            throw ThawException.misconfigured("Cannot read " + file + ": " + e.getMessage() + ".");
        }
    }

    private JsonNode document() {
        JsonNode root = NullNode.getInstance();
        while (events.hasNext()) {
            if (events.next() instanceof DocumentStartEvent start) {
                JsonNode document = node(events.next(), 0);
                if (root.isNull()) {
                    root = document;
                } else if (!document.isNull()) {
                    throw error(
                            start, "a second document starts here. Remove the `---`, or move the rest to a new file.");
                }
            }
        }
        return root;
    }

    private JsonNode node(Event event, int depth) {
        if (event instanceof AliasEvent alias) {
            return aliased(alias);
        }
        if (depth > MAX_DEPTH) {
            throw error(event, "this is more than " + MAX_DEPTH + " levels deep. Check the brackets and the indents.");
        }
        long before = size++;
        JsonNode node;
        if (event instanceof ScalarEvent scalar) {
            node = scalar(scalar);
        } else {
            node = event instanceof MappingStartEvent ? mapping(depth + 1) : sequence(depth + 1);
        }
        // An anchor counts from the end of its node, so that no node can hold itself.
        ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor, new Anchored(node, size - before)));
        return node;
    }

    private JsonNode aliased(AliasEvent alias) {
        Anchored anchored = anchors.get(alias.getAlias());
        if (anchored == null) {
            throw error(alias, "this alias has no anchor that ends before it. Text that starts with * needs quotes.");
        }
        size += anchored.size;
        if (size > 4L * MAX_SIZE) {
            throw error(alias, "aliases make the file too large. Use fewer of them within one another.");
        }
        return anchored.node;
    }

    private JsonNode scalar(ScalarEvent scalar) {
        String text = scalar.getValue();
        String tag = scalar.getTag().orElse("");
        size += text.length();
        if (scalar.isPlain() && IN_CURLY_QUOTES.matcher(text).matches()) {
            throw error(scalar, CURLY_QUOTES);
        }
        if (scalar.isPlain() && NO_BREAK_SPACE.matcher(text).find()) {
            throw error(scalar, NO_BREAK_SPACES);
        }
        if (scalar.isPlain() && text.isEmpty() && tag.startsWith("!")) {
            throw error(scalar, "a value that starts with ! needs quotes.");
        }
        boolean isNull =
                tag.isEmpty() ? scalar.isPlain() && NULL.matcher(text).matches() : tag.equals(Tag.NULL.getValue());
        return isNull ? NullNode.getInstance() : TextNode.valueOf(text);
    }

    private ArrayNode sequence(int depth) {
        ArrayNode items = JsonNodeFactory.instance.arrayNode();
        for (Event item = events.next(); !(item instanceof SequenceEndEvent); item = events.next()) {
            items.add(node(item, depth));
        }
        return items;
    }

    /** A key that is written out wins over a merged one, and an earlier merge wins over a later one. */
    private ObjectNode mapping(int depth) {
        ObjectNode own = JsonNodeFactory.instance.objectNode();
        ObjectNode merged = JsonNodeFactory.instance.objectNode();
        for (Event key = events.next(); !(key instanceof MappingEndEvent); key = events.next()) {
            String name = name(key, depth);
            JsonNode value = node(events.next(), depth);
            if (key instanceof ScalarEvent scalar && scalar.isPlain() && name.equals("<<")) {
                merge(key, value, merged);
            } else if (own.replace(name, value) != null) {
                throw error(key, "`" + name + "` is given twice. Remove one.");
            }
        }
        return merged.setAll(own);
    }

    /** A key such as {@code NULL} is the name of a column, and so stays text. */
    private String name(Event key, int depth) {
        JsonNode node = node(key, depth);
        if (node.isContainerNode()) {
            throw error(key, "a key must be plain text. Put it in quotes if it has brackets or braces.");
        }
        return key instanceof ScalarEvent scalar ? scalar.getValue() : node.asText();
    }

    private void merge(Event key, JsonNode value, ObjectNode merged) {
        for (JsonNode source : value.isArray() ? value : List.of(value)) {
            if (!source.isObject()) {
                throw error(key, "`<<` needs an alias of `key: value` pairs, or a list of such aliases.");
            }
            source.forEachEntry(merged::putIfAbsent);
        }
    }

    private ThawException error(Event event, String complaint) {
        return error(file, line(event.getStartMark()), complaint);
    }

    private static ThawException error(Path file, int line, String complaint) {
        return ThawException.misconfigured(file + ", line " + line + ": " + complaint);
    }

    private static int line(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }
}
