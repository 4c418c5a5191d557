package dev.thaw.warehouse.snowflake;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.core.state.PolicyAudit.Policy;
import dev.thaw.core.table.CatalogColumn;
import dev.thaw.core.table.Definition;
import dev.thaw.core.table.Identifiers;
import dev.thaw.core.table.SourceName;
import dev.thaw.core.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What Snowflake says about a table. Only its policies and its constraints take a running warehouse. */
public final class Catalog {
    private final Snowflake session;
    private final SourceName table;

    /** @param createdOn changes when the table is replaced */
    public record Facts(
            String createdOn, long rows, long bytes, int retentionDays, boolean changeTracking, String clusterBy) {}

    public Catalog(Snowflake session, SourceName table) {
        this.session = session;
        this.table = table;
    }

    public List<CatalogColumn> columns() {
        try {
            return session.query(
                            "DESCRIBE TABLE " + SnowflakeSql.name(table),
                            row -> new CatalogColumn(
                                    row.getString("name"),
                                    row.getString("type"),
                                    "Y".equals(row.getString("null?")),
                                    "Y".equals(row.getString("primary key")),
                                    "Y".equals(row.getString("unique key"))))
                    .toList();
        } catch (SnowflakeException e) {
            throw e.isNotFound() ? missing() : e;
        }
    }

    public Facts facts() {
        return findFacts().orElseThrow(this::missing);
    }

    /** Empty if the table, its schema or its database is gone, or hidden from the role. */
    public Optional<Facts> findFacts() {
        try {
            return show();
        } catch (SnowflakeException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Optional<Facts> show() {
        // LIKE ignores case and takes _ for any character, so the name is checked again.
        String sql = "SHOW TABLES LIKE " + SnowflakeSql.literal(table.table().replace('\\', '_')) + " IN SCHEMA "
                + SnowflakeSql.schema(table);
        return session
                .query(
                        sql,
                        row -> Map.entry(
                                row.getString("name"),
                                new Facts(
                                        row.getString("created_on"),
                                        row.getLong("rows"),
                                        row.getLong("bytes"),
                                        Integer.parseInt(row.getString("retention_time")),
                                        "ON".equals(row.getString("change_tracking")),
                                        requireNonNullElse(row.getString("cluster_by"), ""))))
                .toList()
                .stream()
                .filter(found -> found.getKey().equals(table.table()))
                .map(Map.Entry::getValue)
                .findAny();
    }

    public boolean hasCheckConstraints() {
        String sql = """
                SELECT COUNT(*) FROM %s.INFORMATION_SCHEMA.CHECK_CONSTRAINTS
                WHERE CONSTRAINT_SCHEMA = %s AND CONSTRAINT_TABLE = %s""".formatted(
                        Identifiers.quote(table.database()),
                        SnowflakeSql.literal(table.schema()),
                        SnowflakeSql.literal(table.table()));
        return session.one(sql, row -> row.getLong(1)) > 0;
    }

    /** A token that is different after any change to the table's rows. */
    public String changeToken() {
        return session.one(
                "SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME(" + SnowflakeSql.literal(SnowflakeSql.name(table)) + ")",
                row -> String.valueOf(row.getString(1)));
    }

    /** Empty for a tag's policy, since the tag may be inherited, and its policy serves other tables too. */
    public Optional<String> detachStatement(Policy policy) {
        String column = " MODIFY COLUMN " + Identifiers.quote(String.valueOf(policy.column()));
        String change = switch (policy.kind()) {
            case MASKING_POLICY -> column + " UNSET MASKING POLICY";
            case PROJECTION_POLICY -> column + " UNSET PROJECTION POLICY";
            case ROW_ACCESS_POLICY -> " DROP ALL ROW ACCESS POLICIES";
            case AGGREGATION_POLICY -> " UNSET AGGREGATION POLICY";
        };
        return policy.tag() == null
                ? Optional.of("ALTER TABLE " + SnowflakeSql.name(table) + change)
                : Optional.empty();
    }

    public String trackChangesStatement() {
        return "ALTER TABLE " + SnowflakeSql.name(table) + " SET CHANGE_TRACKING = TRUE";
    }

    public String keepHistoryStatement() {
        return "ALTER TABLE " + SnowflakeSql.name(table) + " SET DATA_RETENTION_TIME_IN_DAYS = 1";
    }

    /** Pauses a role while a column is not as it was defined. Returns the columns, which may be more by now. */
    public List<CatalogColumn> requireNoDrift(Table defined) {
        List<CatalogColumn> columns = columns();
        Definition.drift(defined, columns).ifPresent(change -> {
            throw ThawException.refused(table + " is paused, since in Snowflake " + change
                    + ". Undo that, or see docs/failures.md to start the table over.");
        });
        return columns;
    }

    /** Also pauses a role while the table has a column that the definition lacks. */
    public void requireAsDefined(Table defined) {
        List<CatalogColumn> columns = requireNoDrift(defined);
        if (columns.size() > defined.columns().size()) {
            throw ThawException.refused(table + " has the new column "
                    + columns.get(defined.columns().size()).name()
                    + " in Snowflake. Run `thaw init` to add it everywhere.");
        }
    }

    private ThawException missing() {
        return ThawException.misconfigured(
                "Snowflake has no table " + table + ", or the role may not see it. Check `source` and SNOWFLAKE_ROLE.");
    }
}
