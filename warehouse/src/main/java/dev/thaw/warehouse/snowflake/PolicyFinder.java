package dev.thaw.warehouse.snowflake;

import dev.thaw.core.ThawException;
import dev.thaw.core.table.Identifiers;
import dev.thaw.core.table.SourceName;
import dev.thaw.warehouse.snowflake.Catalog.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds the policies on a table. Snowflake lists them only to a role with rights on them, so it also looks for traces. */
record PolicyFinder(Snowflake session, SourceName table) {
    private static final String MASKING = "MASKING_POLICY";
    private static final String ROW_ACCESS = "ROW_ACCESS_POLICY";

    List<Policy> find() {
        List<Policy> found = new ArrayList<>(listed());
        for (Policy trace : traces()) {
            if (found.stream()
                    .noneMatch(policy ->
                            policy.kind().equals(trace.kind()) && Objects.equals(policy.column(), trace.column()))) {
                found.add(trace);
            }
        }
        return found;
    }

    private List<Policy> listed() {
        String sql = """
                SELECT POLICY_NAME, POLICY_KIND, REF_COLUMN_NAME
                FROM TABLE(%s.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'TABLE'))""".formatted(Identifiers.quote(table.database()), SnowflakeSql.literal(SnowflakeSql.name(table)));
        try {
            return session.query(sql, row -> new Policy(row.getString(1), row.getString(2), row.getString(3)))
                    .toList();
        } catch (SnowflakeException e) {
            if (e.kind() == ThawException.Kind.UNAVAILABLE) {
                throw e;
            }
            // Depending on what it owns, a role without those rights gets either no rows or an error.
            return List.of();
        }
    }

    /** A mask that comes with a tag leaves no trace. A query's plan shows a row access policy, but not its name. */
    private List<Policy> traces() {
        List<Policy> traces = new ArrayList<>();
        session.query("DESCRIBE TABLE " + SnowflakeSql.name(table), row -> {
                    String column = row.getString("name");
                    return Optional.ofNullable(row.getString("policy name"))
                            .map(name -> new Policy(lastPart(name), MASKING, column));
                })
                .drain(mask -> mask.ifPresent(traces::add));
        if (session.query(
                        "EXPLAIN SELECT * FROM " + SnowflakeSql.name(table),
                        row -> String.valueOf(row.getString("objects")).contains("(+ RowAccessPolicy)"))
                .toList()
                .contains(true)) {
            traces.add(new Policy(ROW_ACCESS, ROW_ACCESS, null));
        }
        return traces;
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1).replace("\"", "");
    }
}
