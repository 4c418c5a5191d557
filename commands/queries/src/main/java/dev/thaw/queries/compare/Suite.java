package dev.thaw.queries.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.thaw.core.config.Environment;
import dev.thaw.queries.compare.Check.Parameter;
import dev.thaw.queries.compare.Check.Tolerance;
import dev.thaw.queries.sql.Script;
import dev.thaw.runtime.config.Scalar;
import dev.thaw.runtime.config.Settings;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A YAML file of checks. Each setting's default and check are here. */
public final class Suite {
    static final Pattern PLAIN_PLACEHOLDER = Pattern.compile("\\{(\\w+)}");
    private static final Pattern TYPED_PLACEHOLDER = Pattern.compile("(?s)\\{(\\w+):.+}");
    private static final Pattern QUERY = Pattern.compile("(?is)[(\\s]*(SELECT|WITH)\\b.*");
    private static final List<String> LAYERS = List.of("raw", "warehouse", "mart");

    private final Path file;
    private final int parallel;
    private final List<String> layers;
    private final Map<String, String> session;
    private final Map<String, Parameter> shared;
    private final List<Check> checks = new ArrayList<>();

    record Document(
            List<Entry> checks,
            Map<String, JsonNode> parameters,
            List<String> layers,
            @Nullable String timezone,
            Map<String, String> session,

            @JsonProperty(defaultValue = "4") @Settings.Range(min = 1, max = 32)
            int parallel) {}

    record Entry(
            String name,
            @Nullable String description,
            @Nullable String layer,

            @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> old,

            @Nullable String oldFile,

            @JsonProperty("new") @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> sql,

            List<String> key,
            List<String> ignore,
            Map<String, Limits> tolerance,
            Map<String, JsonNode> parameters,
            @JsonProperty(defaultValue = "false") boolean allowEmpty) {}

    record Limits(@Nullable String absolute, @Nullable String relative) {}

    record QuerySetting(
            @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> query) {}

    public Suite(Path file, Environment environment) {
        Settings root = new Settings(file, environment);
        Document document = root.read(Document.class);
        this.file = file;
        this.parallel = document.parallel;
        this.layers = document.layers.isEmpty() ? LAYERS : document.layers;
        this.session = session(root, document);
        this.shared = parameters(root.at("parameters"), document.parameters);
        for (Entry entry : document.checks) {
            Settings at = root.at("checks[" + checks.size() + "]");
            if (checks.stream().anyMatch(other -> other.name().equals(entry.name))) {
                throw at.error("name", "is the name of another check too. Give each its own.");
            }
            checks.add(check(at, entry));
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

    /** The parameters of Snowflake's sessions that the suite sets over the user's own. */
    Map<String, String> session() {
        return session;
    }

    /** In the order of their layers. */
    List<Check> checks() {
        return checks;
    }

    private static Map<String, String> session(Settings root, Document document) {
        Map<String, String> session = new LinkedHashMap<>();
        document.session.forEach((name, value) -> {
            if (!name.matches("\\w+")) {
                throw root.error("session." + name, "must be the name of a session parameter, such as WEEK_START.");
            }
            session.put(name.toUpperCase(Locale.ROOT), value);
        });
        String zone = document.timezone;
        if (zone != null && !ZoneId.getAvailableZoneIds().contains(zone)) {
            throw root.error("timezone", "must be the name of a time zone, such as America/New_York or UTC.");
        } else if (zone != null && session.put("TIMEZONE", zone) != null) {
            throw root.error("timezone", "is under `session` too. Remove one.");
        }
        return session;
    }

    private Check check(Settings at, Entry entry) {
        boolean captured = entry.oldFile != null;
        if (captured != entry.old.isEmpty()) {
            throw at.error("old", "or `oldFile` must be given, and not both.");
        }
        String layer = requireNonNullElse(entry.layer, layers.get(0));
        if (!layers.contains(layer)) {
            throw at.error("layer", "must be one of " + String.join(", ", layers) + ", or be listed in `layers`.");
        }
        String old = entry.oldFile != null ? entry.oldFile : query(at, "old", entry.old);
        String sql = query(at, "new", entry.sql);
        Set<String> used = new LinkedHashSet<>();
        if (captured) {
            PLAIN_PLACEHOLDER.matcher(old).results().forEach(found -> used.add(found.group(1)));
        } else {
            used.addAll(placeholders(at, "old", old, PLAIN_PLACEHOLDER, "{name}"));
        }
        used.addAll(placeholders(at, "new", sql, TYPED_PLACEHOLDER, "{name:Type}, such as {day:Date}"));
        List<String> key = fold(entry.key);
        return new Check(
                entry.name,
                requireNonNullElse(entry.description, ""),
                layer,
                old,
                captured,
                sql,
                key,
                fold(entry.ignore),
                tolerances(at.at("tolerance"), entry.tolerance, key),
                parametersOf(at, entry, used),
                entry.allowEmpty);
    }

    private Map<String, Parameter> parametersOf(Settings at, Entry entry, Set<String> used) {
        Map<String, Parameter> own = parameters(at.at("parameters"), entry.parameters);
        for (String name : own.keySet()) {
            if (!used.contains(name)) {
                throw at.error("parameters." + name, "is used by neither side. Use it, outside quotes, or remove it.");
            }
        }
        Map<String, Parameter> all = new LinkedHashMap<>();
        for (String name : used) {
            Parameter parameter = own.getOrDefault(name, shared.get(name));
            if (parameter == null) {
                throw at.error("parameters", "has no values for " + name + ". List them.");
            }
            all.put(name, parameter);
        }
        return all;
    }

    private static Map<String, Parameter> parameters(Settings at, Map<String, JsonNode> given) {
        Map<String, Parameter> parameters = new LinkedHashMap<>();
        given.forEach((name, node) -> {
            Settings one = at.at(name);
            if (node.isObject()) {
                parameters.put(name, new Check.Queried(query(one, "query", one.bind(node, QuerySetting.class).query)));
            } else if (node.isNull() || (node.isArray() && node.isEmpty())) {
                throw at.error(name, "needs at least one value.");
            } else {
                parameters.put(name, new Check.Listed(List.of(one.bind(node, String[].class))));
            }
        });
        return parameters;
    }

    /** The one query that was given under a key. */
    public static String query(Settings at, String key, List<String> given) {
        List<String> statements = Script.statements(String.join("\n;", given));
        if (statements.size() != 1 || !QUERY.matcher(statements.get(0)).matches()) {
            throw at.error(key, "must be one query that starts with SELECT or WITH.");
        }
        return statements.get(0);
    }

    private static Set<String> placeholders(Settings at, String side, String sql, Pattern form, String example) {
        Set<String> names = new LinkedHashSet<>();
        Script.replacePlaceholders(sql, placeholder -> {
            if (!form.matcher(placeholder).matches()) {
                throw at.error(side, "has " + placeholder + ". Write a parameter on this side as " + example + ".");
            }
            names.add(form.matcher(placeholder).replaceFirst("$1"));
            return placeholder;
        });
        return names;
    }

    private static Map<String, Tolerance> tolerances(Settings at, Map<String, Limits> given, List<String> key) {
        Map<String, Tolerance> tolerances = new HashMap<>();
        given.forEach((column, limits) -> {
            if ((limits.absolute == null && limits.relative == null) || key.contains(fold(column))) {
                throw at.error(column, "needs `absolute` or `relative`, and cannot be a column of the key.");
            }
            BigDecimal absolute = limit(limits.absolute)
                    .orElseThrow(() -> at.error(column + ".absolute", "must be a number such as 0.01."));
            BigDecimal relative = limit(limits.relative)
                    .filter(share -> share.compareTo(BigDecimal.ONE) < 0)
                    .orElseThrow(
                            () -> at.error(column + ".relative", "must be a share under 1, such as 0.001 for 0.1%."));
            tolerances.put(fold(column), new Tolerance(absolute, relative));
        });
        return tolerances;
    }

    private static Optional<BigDecimal> limit(@Nullable String given) {
        return Optional.of(requireNonNullElse(given, "0").replace("_", ""))
                .filter(text -> text.matches("\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?"))
                .map(BigDecimal::new);
    }

    private static List<String> fold(List<String> names) {
        return names.stream().map(Suite::fold).distinct().toList();
    }

    /** The form in which the names of columns are matched. */
    static String fold(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }
}
