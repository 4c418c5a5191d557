package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.name;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.protocol.progress.PolicyAudit.Kind;
import dev.thaw.protocol.progress.PolicyAudit.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the policies on a table. Snowflake lists them only to a role with rights on them, so it also looks for traces. */
public record PolicyFinder(Snowflake session, SourceName table) {
    /**
     * For a role that is sure to be shown every policy. A view also has those of all that it reads.
     *
     * @return nothing if that is not known
     */
    public Optional<List<Policy>> findAll() {
        if (!isView()) {
            return Optional.of(withTraces(listed(table, "TABLE")));
        }
        return new SourceLookup(session, table).references().map(references -> {
            List<Policy> all = new ArrayList<>(listed(table, "VIEW"));
            // Their columns are not the view's.
            references.forEach(reference -> listed(reference.name(), reference.isView() ? "VIEW" : "TABLE")
                    .forEach(policy -> all.add(new Policy(policy.name(), policy.kind(), null, policy.tag()))));
            return withTraces(all);
        });
    }

    private boolean isView() {
        return new Catalog(session, table).facts().kind() == SourceFacts.Kind.VIEW;
    }

    /** For any role. */
    public List<Policy> findVisible() {
        List<Policy> listed;
        try {
            listed = listed(table, isView() ? "VIEW" : "TABLE");
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            // Depending on what it owns, a role without those rights gets either no rows or an error.
            listed = List.of();
        }
        return withTraces(listed);
    }

    /**
     * The projection policies that blank a column for this role, listed or not. Such a policy spares a query's conditions, so the
     * column comes back as NULL from a row in which it is not. No value is read.
     */
    public List<Policy> findBlanking(List<String> skipped) {
        List<String> unproven = new ArrayList<>(new Catalog(session, table)
                .columns().stream().map(CatalogColumn::name).toList());
        unproven.removeAll(skipped);
        try {
            List<String> shown;
            do {
                shown = shownInOneRow(unproven).orElse(List.copyOf(unproven));
            } while (unproven.removeAll(shown) && !unproven.isEmpty());
            return unproven.stream()
                    .filter(column ->
                            shownInOneRow(List.of(column)).filter(List::isEmpty).isPresent())
                    .map(column -> new Policy("on the column " + column, Kind.PROJECTION_POLICY, column, null))
                    .toList();
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            // A policy that refuses this query refuses Thaw's reads of rows too.
            return List.of();
        }
    }

    /** Those of the columns that show a value, in a row where one of them has one. Empty if there is no such row. */
    private Optional<List<String>> shownInOneRow(List<String> columns) {
        List<String> tests = columns.stream()
                .map(column -> Identifiers.quote(column) + " IS NOT NULL")
                .toList();
        String sql = "SELECT %s FROM %s WHERE %s LIMIT 1"
                .formatted(String.join(", ", tests), name(table), String.join(" OR ", tests));
        return session
                .list(sql, row -> {
                    List<String> shown = new ArrayList<>();
                    for (int i = 0; i < columns.size(); i++) {
                        if (row.getBoolean(i + 1)) {
                            shown.add(columns.get(i));
                        }
                    }
                    return shown;
                })
                .stream()
                .findAny();
    }

    private List<Policy> withTraces(List<Policy> listed) {
        return Stream.concat(listed.stream(), traces().stream().filter(trace -> !trace.isAmong(listed)))
                .toList();
    }

    private List<Policy> listed(SourceName object, String domain) {
        String sql = """
                SELECT POLICY_NAME, POLICY_KIND, REF_COLUMN_NAME, TAG_NAME
                FROM TABLE(%s.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => '%s'))
                WHERE POLICY_KIND IN (%s)""".formatted(
                        Identifiers.quote(object.database()),
                        SnowflakeSql.literal(name(object)),
                        domain,
                        Stream.of(Kind.values()).map(Kind::name).collect(joining("', '", "'", "'")));
        return session.list(
                sql,
                row -> new Policy(
                        row.getString(1), Kind.valueOf(row.getString(2)), row.getString(3), row.getString(4)));
    }

    /** A tag's mask and a projection policy leave no trace. A query's plan shows a row access policy, but not its name. */
    private List<Policy> traces() {
        List<Policy> traces = new ArrayList<>();
        session.query("DESCRIBE TABLE " + name(table), row -> {
                    String column = row.getString("name");
                    return Optional.ofNullable(row.getString("policy name"))
                            .map(name -> new Policy(lastPart(name), Kind.MASKING_POLICY, column, null));
                })
                .drain(mask -> mask.ifPresent(traces::add));
        List<String> plan = session.list("EXPLAIN SELECT * FROM " + name(table), row -> "" + row.getString("objects"));
        if (plan.stream().anyMatch(step -> step.contains("(+ RowAccessPolicy)"))) {
            traces.add(new Policy(Kind.ROW_ACCESS_POLICY.name(), Kind.ROW_ACCESS_POLICY, null, null));
        }
        return traces;
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1).replace("\"", "");
    }
}
