package dev.thaw.warehouse.snowflake;

import dev.thaw.core.ThawException;
import dev.thaw.core.state.PolicyAudit.Kind;
import dev.thaw.core.state.PolicyAudit.Policy;
import dev.thaw.core.table.Identifiers;
import dev.thaw.core.table.SourceName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the policies on a table. Snowflake lists them only to a role with rights on them, so it also looks for traces. */
record PolicyFinder(Snowflake session, SourceName table) {
    /** For a role that is sure to be shown every policy. */
    List<Policy> findAll() {
        return withTraces(listed());
    }

    /** For any role. */
    List<Policy> findVisible() {
        List<Policy> listed;
        try {
            listed = listed();
        } catch (SnowflakeException e) {
            if (e.kind() == ThawException.Kind.UNAVAILABLE) {
                throw e;
            }
            // Depending on what it owns, a role without those rights gets either no rows or an error.
            listed = List.of();
        }
        return withTraces(listed);
    }

    private List<Policy> withTraces(List<Policy> listed) {
        return Stream.concat(listed.stream(), traces().stream().filter(trace -> !trace.isAmong(listed)))
                .toList();
    }

    private List<Policy> listed() {
        String sql = """
                SELECT POLICY_NAME, POLICY_KIND, REF_COLUMN_NAME, TAG_NAME
                FROM TABLE(%s.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'TABLE'))
                WHERE POLICY_KIND IN (%s)""".formatted(
                        Identifiers.quote(table.database()),
                        SnowflakeSql.literal(SnowflakeSql.name(table)),
                        String.join(
                                ", ",
                                Stream.of(Kind.values())
                                        .map(kind -> SnowflakeSql.literal(kind.name()))
                                        .toList()));
        return session.query(
                        sql,
                        row -> new Policy(
                                row.getString(1), Kind.valueOf(row.getString(2)), row.getString(3), row.getString(4)))
                .toList();
    }

    /** A tag's mask and a projection policy leave no trace. A query's plan shows a row access policy, but not its name. */
    private List<Policy> traces() {
        List<Policy> traces = new ArrayList<>();
        session.query("DESCRIBE TABLE " + SnowflakeSql.name(table), row -> {
                    String column = row.getString("name");
                    return Optional.ofNullable(row.getString("policy name"))
                            .map(name -> new Policy(lastPart(name), Kind.MASKING_POLICY, column, null));
                })
                .drain(mask -> mask.ifPresent(traces::add));
        if (session.query(
                        "EXPLAIN SELECT * FROM " + SnowflakeSql.name(table),
                        row -> String.valueOf(row.getString("objects")).contains("(+ RowAccessPolicy)"))
                .toList()
                .contains(true)) {
            traces.add(new Policy(Kind.ROW_ACCESS_POLICY.name(), Kind.ROW_ACCESS_POLICY, null, null));
        }
        return traces;
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1).replace("\"", "");
    }
}
