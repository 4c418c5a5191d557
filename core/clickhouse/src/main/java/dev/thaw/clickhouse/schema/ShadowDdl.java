package dev.thaw.clickhouse.schema;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.TableMetadata;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Redefinition;
import dev.thaw.model.table.TargetName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Creates a shadow table in the new shape, with what the user has added to the target: columns, indexes, settings and defaults. */
public record ShadowDdl(TargetDdl ddl, Redefinition change) {
    private static final Pattern NOT_CARRIED =
            Pattern.compile("[ (](TTL|PROJECTION|CONSTRAINT(?! " + DirectInserts.CONSTRAINT + " )) ");

    private ClickHouse server() {
        return ddl.server();
    }

    private TargetName target() {
        return ddl.table().target();
    }

    /** Refuses a target that would lose something, and changes nothing. */
    public void requireNothingLost() {
        Matcher lost = NOT_CARRIED.matcher(
                TableMetadata.read(server(), target()).orElseThrow().keywords());
        if (lost.find()) {
            throw ThawException.refused(target() + " has a " + lost.group(1)
                    + " of your own, which a rebuild does not carry over. Remove it, rebuild, and add it again.");
        }
        change.forEachKept((old, column) -> {
            if (!old.targetName().equals(column.targetName())) {
                DependentViews.of(server(), ddl.table()).requireNoneToBreak(old, column);
            }
        });
    }

    /** Returns the names of the user's own columns that have values to copy. */
    public List<String> create(ShadowTable shadow) {
        TableMetadata old = TableMetadata.read(server(), target()).orElseThrow();
        Map<String, ColumnMetadata> columns = ColumnMetadata.read(server(), target());
        Map<String, ColumnMetadata> own = new LinkedHashMap<>(columns);
        change.earlier().columns().forEach(column -> own.remove(column.targetName()));
        ddl.design().extracts().forEach(extract -> own.remove(extract.name()));
        // Thaw's two stay as they are, since `SELECT *` shows them in a table of the first release.
        List<String> more = new ArrayList<>(
                own.values().stream().map(ColumnMetadata::declaration).toList());
        more.addAll(indexes());
        int settings = old.engineClause().lastIndexOf(" SETTINGS ");
        server().execute(ddl.create(
                shadow.name(),
                more,
                settings < 0 ? TargetDdl.SETTINGS : old.engineClause().substring(settings + " SETTINGS ".length())));
        if (old.hasReplicas()
                && !TableMetadata.read(server(), shadow.name()).orElseThrow().hasReplicas()) {
            throw ThawException.refused(
                    target()
                            + " is replicated and its database is not, so a rebuilt table would be on one server only. Move it into a Replicated database first.");
        }
        carryDetails(shadow, columns);
        own.keySet().removeAll(Set.of(Definition.VERSION, Definition.DELETED));
        return own.values().stream()
                .filter(ColumnMetadata::isStored)
                .map(ColumnMetadata::name)
                .toList();
    }

    private List<String> indexes() {
        return server()
                .rows(
                        "SELECT name, expr, type_full, granularity FROM system.data_skipping_indices WHERE name NOT IN ('thaw_time', 'thaw_version', 'thaw_key') AND "
                                + ClickHouseSql.isTable("table", target()))
                .stream()
                .map(row -> "INDEX %s (%s) TYPE %s GRANULARITY %s"
                        .formatted(
                                ClickHouseSql.quote(row.get(0).asText()),
                                row.get(1).asText(),
                                row.get(2).asText(),
                                row.get(3).asText()))
                .toList();
    }

    /** Comments and defaults that Snowflake does not give, or no longer can. */
    private void carryDetails(ShadowTable shadow, Map<String, ColumnMetadata> before) {
        Map<String, ColumnMetadata> after = ColumnMetadata.read(server(), shadow.name());
        List<String> changes = new ArrayList<>();
        change.forEachKept((old, column) -> {
            ColumnMetadata was = requireNonNull(before.get(old.targetName()));
            ColumnMetadata is = requireNonNull(after.get(column.targetName()));
            if (is.defaultKind().isEmpty() && was.defaultKind().equals("DEFAULT") && !change.changesForm(column)) {
                changes.add("MODIFY COLUMN " + ClickHouseSql.name(column) + " DEFAULT " + was.expression());
            }
            if (is.comment().isEmpty() && !was.comment().isEmpty()) {
                changes.add(
                        "COMMENT COLUMN " + ClickHouseSql.name(column) + " " + ClickHouseSql.literal(was.comment()));
            }
        });
        String comment = server().one(
                        "SELECT comment FROM system.tables WHERE " + ClickHouseSql.isTable("name", target()))
                .asText();
        if (ddl.design().comment().isEmpty() && !comment.isEmpty()) {
            changes.add("MODIFY" + ColumnDdl.comment(comment));
        }
        changes.forEach(one -> server().execute("ALTER TABLE " + ClickHouseSql.name(shadow.name()) + " " + one));
    }
}
