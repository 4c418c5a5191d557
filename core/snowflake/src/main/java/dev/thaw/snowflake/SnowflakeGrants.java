package dev.thaw.snowflake;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.config.Environment;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The least that Thaw's role needs in Snowflake, once the tables exist. Temporary tables and stages need no grant. */
public final class SnowflakeGrants {
    private SnowflakeGrants() {}

    /** A job that replaces or swaps a mirrored table drops its grants, so those come with grants on future ones. */
    public static List<String> statements(
            Environment environment, String migration, Map<Table, SourceFacts.Kind> tables) {
        Set<String> grants = new LinkedHashSet<>();
        grants.add("USAGE ON WAREHOUSE " + name(environment, "SNOWFLAKE_WAREHOUSE"));
        for (Table table : tables.keySet()) {
            grants.add("USAGE ON DATABASE " + Identifiers.quote(table.source().database()));
            grants.add("USAGE ON SCHEMA " + SnowflakeSql.schema(table.source()));
            grants.add("SELECT ON " + requireNonNull(tables.get(table)).keyword() + " "
                    + SnowflakeSql.name(table.source()));
            if (tables.get(table) == SourceFacts.Kind.DYNAMIC_TABLE) {
                // Shows which tables it reads.
                grants.add("MONITOR ON DYNAMIC TABLE " + SnowflakeSql.name(table.source()));
            }
            if (table.writers() == Writers.SNOWFLAKE) {
                grants.add(
                        "SELECT ON FUTURE " + requireNonNull(tables.get(table)).keyword() + "S IN SCHEMA "
                                + SnowflakeSql.schema(table.source()));
            } else {
                grants.add((table.appendOnly() ? "INSERT" : "INSERT, UPDATE, DELETE") + " ON TABLE "
                        + SnowflakeSql.name(table.source()));
                grants.add("SELECT, UPDATE ON TABLE " + SnowflakeSql.name(PositionTable.name(migration, table)));
            }
        }
        return grants.stream()
                .map(grant -> "GRANT " + grant + " TO ROLE " + name(environment, "SNOWFLAKE_ROLE"))
                .toList();
    }

    public static String onStage(Environment environment, SourceName stage) {
        return "GRANT USAGE ON STAGE " + SnowflakeSql.name(stage) + " TO ROLE " + name(environment, "SNOWFLAKE_ROLE");
    }

    private static String name(Environment environment, String variable) {
        String name = environment.find(variable).orElse("THAW");
        return Identifiers.quote(name.matches("[\\w$]+") ? name.toUpperCase(Locale.ROOT) : name);
    }
}
