package dev.thaw.model.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.TableConfig.ColumnConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a target table has beyond the values that are proven: comments, defaults, codecs and extracted columns. Only
 * {@code init} needs it, so it is not stored.
 *
 * @param columns by their names in ClickHouse
 */
public record TargetDesign(String comment, Map<String, Details> columns, List<Extract> extracts) {
    public static final TargetDesign PLAIN = new TargetDesign("", Map.of(), List.of());

    private static final String CODEC =
            "(NONE|LZ4|LZ4HC|ZSTD|Delta|DoubleDelta|Gorilla|FPC|T64|GCD)(\\(\\d{1,2}(, ?\\d)?\\))?";
    private static final String NAME = "\"(?:[^\"]|\"\")++\"|[^\":.\\[\\]]++";
    private static final Pattern COLUMN = Pattern.compile(NAME);
    private static final Pattern STEP = Pattern.compile("[:.](" + NAME + ")|\\[(\\d{1,9})]");

    /** @param byDefault as Snowflake's SQL spells it */
    public record Details(
            String comment,
            @Nullable String byDefault,
            @Nullable String codec) {
        private static final Details NONE = new Details("", null, null);
    }

    /**
     * A typed column from inside JSON.
     *
     * @param path keys as strings, and indexes from 0 as integers
     * @param written the column and the path as the config has them
     */
    public record Extract(String name, Column from, List<Object> path, String type, String written) {}

    /** @param comment the table's in Snowflake */
    public static TargetDesign of(Definition definition, Table table, String comment) {
        Map<String, ColumnConfig> settings = definition.columnSettings();
        Map<String, CatalogColumn> catalog =
                definition.catalog().stream().collect(toMap(CatalogColumn::name, column -> column));
        Map<String, Details> columns = new HashMap<>();
        for (Column column : table.sourceColumns()) {
            CatalogColumn found = requireNonNull(catalog.get(column.sourceName()));
            String codec =
                    settings.getOrDefault(found.name(), ColumnConfig.DEFAULT).codec();
            if (codec != null && !codec.strip().matches(CODEC + "( *, *" + CODEC + ")*")) {
                throw definition.error("column " + found.name() + " has the codec " + codec
                        + ". Write it like \"Delta, ZSTD(3)\", from NONE, LZ4,"
                        + " LZ4HC, ZSTD, Delta, DoubleDelta, Gorilla, FPC, T64 and GCD.");
            }
            columns.put(column.targetName(), new Details(found.comment(), found.byDefault(), codec));
        }
        List<Extract> extracts = new ArrayList<>();
        definition
                .config()
                .extract()
                .forEach((name, extract) -> extracts.add(extract(definition, table, name, extract)));
        return new TargetDesign(comment, columns, extracts);
    }

    private static Extract extract(Definition definition, Table table, String name, TableConfig.ExtractConfig config) {
        if (Set.of("", Definition.VERSION, Definition.DELETED).contains(name)
                || table.columns().stream()
                        .anyMatch(column -> column.targetName().equals(name))) {
            throw definition.error(
                    "`extract` has '" + name + "', and that name is taken in ClickHouse. Choose another.");
        }
        String from = config.from().strip();
        ThawException malformed =
                definition.error("`extract` takes " + name + " from " + from + ". Write that like COLUMN:key.key[0].");
        Matcher part = COLUMN.matcher(from);
        if (!part.lookingAt()) {
            throw malformed;
        }
        Column column =
                table.columns().get(definition.indexOf(definition.resolve("extract", part.group()), table.columns()));
        if (!column.sourceType().isJson()) {
            throw definition.error("`extract` takes " + name + " from " + column.sourceName() + ", which is "
                    + column.sourceType() + " and not JSON. Name another column.");
        }
        List<Object> path = new ArrayList<>();
        for (int at = part.end(); at < from.length(); at = part.end()) {
            if (!part.usePattern(STEP).region(at, from.length()).lookingAt()) {
                throw malformed;
            }
            String key = part.group(1);
            path.add(
                    key == null
                            ? Integer.valueOf(part.group(2))
                            : key.startsWith("\"") ? Identifiers.resolve(key) : key);
        }
        return new Extract(name, column, path, config.type(), from);
    }

    public Details details(Column column) {
        return columns.getOrDefault(column.targetName(), Details.NONE);
    }
}
