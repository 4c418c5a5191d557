package dev.thaw.snowflake;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import java.time.Instant;
import java.util.List;

/** The statements by which Thaw learns of DDL that {@code DESCRIBE} does not show. None returns a value of a column. */
final class DdlProbes {
    private DdlProbes() {}

    /** Empty if the role may not see the object. {@code LAST_DDL} is NULL for one that was last altered before Snowflake kept it. */
    static List<SourceSchema.DdlTimes> times(Snowflake session, SourceName object) {
        String sql = """
                SELECT DATE_PART(EPOCH_MILLISECOND, CREATED), DATE_PART(EPOCH_MILLISECOND, COALESCE(LAST_DDL, CREATED))
                FROM %s.INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s""".formatted(
                        Identifiers.quote(object.database()),
                        SnowflakeSql.literal(object.schema()),
                        SnowflakeSql.literal(object.table()));
        try {
            return session.list(
                    sql,
                    row -> new SourceSchema.DdlTimes(
                            Instant.ofEpochMilli(row.getLong(1)), Instant.ofEpochMilli(row.getLong(2))));
        } catch (SnowflakeException e) {
            if (e.isNotFound()) {
                return List.of();
            }
            throw e;
        }
    }

    /** Time Travel shows a column that was added later as NULL in every row, or as its default in every row. */
    static boolean existedAt(Snowflake session, SourceName table, CatalogColumn column, Instant time) {
        String sql = "SELECT COUNT(*), COUNT(%s) FROM %s"
                .formatted(Identifiers.quote(column.name()), SnowflakeSql.at(table, time));
        try {
            boolean virtual = session.list(
                            "DESCRIBE TABLE " + SnowflakeSql.name(table),
                            row -> row.getString("name").equals(column.name()) && row.getString("expression") != null)
                    .contains(true);
            return !virtual
                    && session.one(
                            sql,
                            row -> row.getLong(2) > 0
                                    && (column.byDefault() == null || row.getLong(2) < row.getLong(1)));
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return false;
        }
    }

    /**
     * If the names are as they were and in their order, DDL can only have done harm by making the last column a new one. That nearly
     * always changes how many of its values are NULL, which Snowflake keeps as metadata.
     */
    static String hint(Snowflake session, SourceName table, List<String> skipped) {
        try {
            List<String> names =
                    session.list("DESCRIBE TABLE " + SnowflakeSql.name(table), row -> row.getString("name"));
            String last = names.stream()
                    .filter(name -> !skipped.contains(name))
                    .reduce((one, next) -> next)
                    .map(Identifiers::quote)
                    .orElse("*");
            return names
                    + session.one(
                            "SELECT COUNT(" + last + ") FROM " + SnowflakeSql.name(table), row -> row.getString(1));
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return "";
        }
    }
}
