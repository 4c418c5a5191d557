package dev.thaw.queries.compare;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.config.Environment;
import dev.thaw.core.config.Section;
import dev.thaw.queries.compare.Check.Parameter;
import dev.thaw.queries.compare.Check.Tolerance;
import dev.thaw.warehouse.Script;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** A YAML file of checks. Each setting's default and check are here. */
public final class Suite {
    static final Pattern PLAIN_PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    private static final Pattern TYPED_PLACEHOLDER = Pattern.compile("(?s)\\{(\\w+):.+}");
    private static final Pattern QUERY = Pattern.compile("(?is)[(\\s]*(SELECT|WITH)\\b.*");
    private static final List<String> LAYERS = List.of("raw", "warehouse", "mart");

    private final Path file;
    private final int parallel;
    private final List<String> layers;
    private final Map<String, Parameter> shared;
    private final List<Check> checks = new ArrayList<>();

    public Suite(Path file, Environment environment) {
        Section root = Section.read(file, environment).allow("checks", "parameters", "layers", "parallel");
        this.file = file;
        this.parallel = root.integer("parallel", 4, 1, 32);
        this.layers = root.texts("layers").isEmpty() ? LAYERS : root.texts("layers");
        this.shared = parameters(root.section("parameters"));
        for (Section section : root.sections("checks")) {
            Check check = check(section);
            if (checks.stream().anyMatch(other -> other.name().equals(check.name()))) {
                throw section.error("name", "is the name of another check too. Give each its own.");
            }
            checks.add(check);
        }
        if (checks.isEmpty()) {
            throw root.error("checks", "must list at least one check. See docs/queries.md.");
        }
        checks.sort(Comparator.comparing(check -> layers.indexOf(check.layer())));
    }

    Path file() {
        return file;
    }

    Path directory() {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    int parallel() {
        return parallel;
    }

    /** In the order of their layers. */
    List<Check> checks() {
        return checks;
    }

    private Check check(Section check) {
        check.allow(
                "name",
                "description",
                "layer",
                "old",
                "oldFile",
                "new",
                "key",
                "ignore",
                "tolerance",
                "parameters",
                "allowEmpty");
        boolean captured = check.has("oldFile");
        if (captured == check.has("old")) {
            throw check.error("old", "or `oldFile` must be given, and not both.");
        }
        String layer = check.findText("layer").orElse(layers.get(0));
        if (!layers.contains(layer)) {
            throw check.error("layer", "must be one of " + String.join(", ", layers) + ", or be listed in `layers`.");
        }
        String old = captured ? check.text("oldFile") : query(check, "old");
        String sql = query(check, "new");
        Set<String> used = captured
                ? new LinkedHashSet<>(PLAIN_PLACEHOLDER
                        .matcher(old)
                        .results()
                        .map(found -> found.group(1))
                        .toList())
                : placeholders(check, "old", PLAIN_PLACEHOLDER, "{name}");
        used.addAll(placeholders(check, "new", TYPED_PLACEHOLDER, "{name:Type}, such as {day:Date}"));
        List<String> key = columns(check, "key");
        return new Check(
                check.text("name"),
                check.findText("description").orElse(""),
                layer,
                old,
                captured,
                sql,
                key,
                columns(check, "ignore"),
                tolerances(check.section("tolerance"), key),
                parametersOf(check, used),
                check.flag("allowEmpty"));
    }

    private Map<String, Parameter> parametersOf(Section check, Set<String> used) {
        Map<String, Parameter> own = parameters(check.section("parameters"));
        for (String name : own.keySet()) {
            if (!used.contains(name)) {
                throw check.error(
                        "parameters." + name, "is used by neither side. Use it, outside quotes, or remove it.");
            }
        }
        Map<String, Parameter> all = new LinkedHashMap<>();
        for (String name : used) {
            Parameter parameter = own.getOrDefault(name, shared.get(name));
            if (parameter == null) {
                throw check.error("parameters", "has no values for " + name + ". List them.");
            }
            all.put(name, parameter);
        }
        return all;
    }

    private static Map<String, Parameter> parameters(Section section) {
        Map<String, Parameter> parameters = new LinkedHashMap<>();
        for (String name : section.keys()) {
            if (section.isSection(name)) {
                parameters.put(
                        name, new Check.Queried(query(section.section(name).allow("query"), "query")));
            } else if (section.texts(name).isEmpty()) {
                throw section.error(name, "needs at least one value.");
            } else {
                parameters.put(name, new Check.Listed(section.texts(name)));
            }
        }
        return parameters;
    }

    /** The one query under a key, with no variable expanded in it. */
    public static String query(Section section, String key) {
        List<String> statements = Script.statements(String.join("\n;", section.verbatim(key)));
        if (statements.size() != 1 || !QUERY.matcher(statements.get(0)).matches()) {
            throw section.error(key, "must be one query that starts with SELECT or WITH.");
        }
        return statements.get(0);
    }

    private static Set<String> placeholders(Section check, String side, Pattern form, String example) {
        Set<String> names = new LinkedHashSet<>();
        Script.replacePlaceholders(query(check, side), placeholder -> {
            if (!form.matcher(placeholder).matches()) {
                throw check.error(side, "has " + placeholder + ". Write a parameter on this side as " + example + ".");
            }
            names.add(form.matcher(placeholder).replaceFirst("$1"));
            return placeholder;
        });
        return names;
    }

    private static Map<String, Tolerance> tolerances(Section section, List<String> key) {
        Map<String, Tolerance> tolerances = new HashMap<>();
        for (String column : section.keys()) {
            Section limits = section.section(column).allow("absolute", "relative");
            if (limits.keys().isEmpty() || key.contains(fold(column))) {
                throw section.error(column, "needs `absolute` or `relative`, and cannot be a column of the key.");
            }
            tolerances.put(fold(column), new Tolerance(limit(limits, "absolute"), limit(limits, "relative")));
        }
        return tolerances;
    }

    private static BigDecimal limit(Section limits, String key) {
        if (!limits.has(key)) {
            return BigDecimal.ZERO;
        }
        String text = limits.text(key).replace("_", "");
        boolean relative = key.equals("relative");
        if (!text.matches("\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?")
                || (relative && Double.parseDouble(text) >= 1)) {
            throw limits.error(
                    key,
                    relative ? "must be a share under 1, such as 0.001 for 0.1%." : "must be a number such as 0.01.");
        }
        return new BigDecimal(text);
    }

    private static List<String> columns(Section check, String key) {
        return check.texts(key).stream().map(Suite::fold).distinct().toList();
    }

    /** The form in which the names of columns are matched. */
    static String fold(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }
}
