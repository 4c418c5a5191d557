package dev.thaw.sandbox.clickhouse;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What ClickHouse 24.8, a replica or Cloud would refuse, and this server would take.
 *
 * @param newerFunctions those that came after 24.8, like the settings
 */
record StrictRules(Set<String> newerFunctions, Set<String> newerSettings) {
    static final String VERSION = "24.8";

    private static final String IS_NEWER = "arrayMap(toUInt32OrZero, splitByChar('.', %s)) >= [24, 9]";
    private static final Pattern CALL = Pattern.compile("(\\w+)\\(");
    private static final Pattern SETTING = Pattern.compile("(\\w+) ?=");
    private static final Pattern QUOTED = Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`(?:[^`\\\\]++|\\\\.)*+`");
    private static final int READS_PER_LAG = 10;

    /** An error, by ClickHouse's code. */
    record Refusal(int code, String message) {}

    /** @param server gives the lines of a query's result */
    static StrictRules of(Function<String, List<String>> server) {
        return new StrictRules(
                Set.copyOf(
                        server.apply("SELECT name FROM system.functions WHERE " + IS_NEWER.formatted("introduced_in"))),
                Set.copyOf(server.apply("""
                        SELECT change.1 FROM system.settings_changes ARRAY JOIN changes AS change GROUP BY 1
                        HAVING min(%s) AND max(change.4 ILIKE '%%new%%setting%%')""".formatted(IS_NEWER.formatted("version")))));
    }

    /** @param parameters those of the request's URL */
    Optional<Refusal> refusal(String parameters, String statement) {
        String sql = QUOTED.matcher(statement).replaceAll("_");
        return first(CALL, sql, newerFunctions)
                .map(name -> new Refusal(46, "Function with name " + name + " does not exist"))
                .or(() -> first(SETTING, parameters + " " + sql, newerSettings)
                        .map(name -> new Refusal(115, "Unknown setting " + name)))
                .or(() -> Optional.ofNullable(ofStatement(parameters, sql)));
    }

    private static @Nullable Refusal ofStatement(String parameters, String sql) {
        if (sql.matches("(?is)\\s*CHECK GRANT.*")) {
            return new Refusal(62, "Syntax error: failed at GRANT");
        } else if (sql.matches("(?is)\\s*RENAME TABLE.*,.*")) {
            return new Refusal(
                    48, "Database is Replicated, it does not support renaming of multiple tables in single query");
        }
        boolean readsReplica =
                parameters.contains("select_sequential_consistency=1") && sql.matches("(?is)\\s*SELECT.* FROM _\\._.*");
        return readsReplica && ThreadLocalRandom.current().nextInt(READS_PER_LAG) == 0
                ? new Refusal(
                        289,
                        "Replica does not have a part which was successfully written to a quorum of other replicas")
                : null;
    }

    private static Optional<String> first(Pattern pattern, String text, Set<String> among) {
        return pattern.matcher(text)
                .results()
                .map(found -> found.group(1))
                .filter(among::contains)
                .findFirst();
    }
}
