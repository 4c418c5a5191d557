package dev.thaw.clickhouse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.model.table.TargetName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table or view, as {@code system.tables} describes it.
 *
 * @param dependents the views that select from it, including those that the user may not see
 */
public record TableMetadata(
        TargetName name,
        String uuid,
        String engine,
        String engineClause,
        String createQuery,
        Instant changedAt,
        List<TargetName> dependents) {
    private static final String NAME = "(?:\\w++|`(?:[^`\\\\]++|\\\\.)*+`)";
    private static final String TEXT = "'(?:[^'\\\\]++|\\\\.)*+'";
    private static final String VIEW = "CREATE MATERIALIZED VIEW " + NAME + "\\." + NAME + "(?: UUID " + TEXT + ")?";
    private static final Pattern REFRESHABLE = Pattern.compile(VIEW + " REFRESH ", Pattern.DOTALL);
    private static final Pattern TO = Pattern.compile(VIEW + " TO (" + NAME + ")\\.(" + NAME + ")", Pattern.DOTALL);

    /** Quoted text is matched too, so that nothing inside it passes for a setting. */
    private static final Pattern SETTING =
            Pattern.compile("(\\w++) = '?(\\d++)'?(?=,|$)|" + NAME + "|" + TEXT, Pattern.DOTALL);

    private static final Pattern AFTER_KEYS = Pattern.compile(" (TTL|SETTINGS) |" + NAME + "|" + TEXT, Pattern.DOTALL);

    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);
    private static final String NO_UUID = "00000000-0000-0000-0000-000000000000";

    /** Empty if there is no such table, or the user may not see it. */
    public static Optional<TableMetadata> read(ClickHouse server, TargetName name) {
        return server.rows("""
                SELECT toString(uuid), engine, engine_full, create_table_query,
                       toUnixTimestamp(metadata_modification_time), dependencies_database, dependencies_table
                FROM system.tables WHERE %s""".formatted(ClickHouseSql.isTable("name", name))).stream()
                .findAny()
                .map(row -> new TableMetadata(
                        name,
                        row.get(0).asText(),
                        row.get(1).asText(),
                        row.get(2).asText(),
                        row.get(3).asText(),
                        Instant.ofEpochSecond(row.get(4).asLong()),
                        names(row.get(5), row.get(6))));
    }

    /** The table's name with a suffix, and with a number if that is taken. */
    public static TargetName freeName(ClickHouse server, TargetName table, String suffix) {
        return Stream.iterate(1, attempt -> attempt + 1)
                .map(attempt -> table.sibling(table.table() + suffix + (attempt == 1 ? "" : "_" + attempt)))
                .filter(name -> read(server, name).isEmpty())
                .findFirst()
                .orElseThrow();
    }

    /** The tables whose name is that of this one, then the infix, and then a match of the pattern. */
    public static List<TargetName> siblings(ClickHouse server, TargetName table, String infix, String pattern) {
        String prefix = table.table() + infix;
        return server
                .rows("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s)"
                        .formatted(ClickHouseSql.literal(table.database()), ClickHouseSql.literal(prefix)))
                .stream()
                .map(row -> row.get(0).asText())
                .filter(found -> found.substring(prefix.length()).matches(pattern))
                .map(table::sibling)
                .toList();
    }

    private static List<TargetName> names(JsonNode databases, JsonNode tables) {
        return IntStream.range(0, tables.size())
                .mapToObj(i ->
                        new TargetName(databases.get(i).asText(), tables.get(i).asText()))
                .toList();
    }

    public boolean isMaterializedView() {
        return engine.equals("MaterializedView");
    }

    public boolean isRefreshable() {
        return REFRESHABLE.matcher(createQuery).lookingAt();
    }

    /** The statement that made it, with all quoted text taken out. */
    public String keywords() {
        return createQuery.replaceAll("(?s)`(?:[^`\\\\]++|\\\\.)*+`|" + TEXT, "_");
    }

    /** The end of its engine's clause, from the TTL or the settings on. */
    public String ttlAndSettings() {
        return AFTER_KEYS
                .matcher(engineClause)
                .results()
                .filter(found -> found.group(1) != null)
                .findFirst()
                .map(found -> engineClause.substring(found.start()))
                .orElse("");
    }

    public boolean mentions(String column) {
        return Pattern.compile("\\b" + Pattern.quote(column) + "\\b")
                .matcher(createQuery)
                .find();
    }

    public boolean hasReplicas() {
        return engine.startsWith("Replicated") || engine.startsWith("Shared");
    }

    /** The table that this materialized view writes to: the one after {@code TO}, or its inner table. */
    public TargetName storage() {
        Matcher to = TO.matcher(createQuery);
        if (to.lookingAt()) {
            return new TargetName(unquote(to.group(1)), unquote(to.group(2)));
        }
        return new TargetName(name.database(), uuid.equals(NO_UUID) ? ".inner." + name.table() : ".inner_id." + uuid);
    }

    /** A numeric setting, if the table has its own value. */
    public Optional<Long> setting(String setting) {
        return SETTING.matcher(engineClause)
                .results()
                .filter(found -> setting.equals(found.group(1)))
                .map(found -> number(found.group(2)))
                .reduce((earlier, later) -> later);
    }

    /** Settings are unsigned, and people write the largest value for "no limit". */
    public static long number(String digits) {
        long value = Long.parseUnsignedLong(digits);
        return value < 0 ? Long.MAX_VALUE : value;
    }

    private static String unquote(String name) {
        return name.startsWith("`")
                ? ESCAPE.matcher(name.substring(1, name.length() - 1)).replaceAll(TableMetadata::unescape)
                : name;
    }

    private static String unescape(MatchResult escape) {
        int control = "bfnrt0".indexOf(escape.group(1));
        return Matcher.quoteReplacement(control < 0 ? escape.group(1) : "\b\f\n\r\t\0".substring(control, control + 1));
    }
}
