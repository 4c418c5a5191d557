package dev.thaw.clickhouse.schema;

import static dev.thaw.clickhouse.ClickHouseSql.name;

import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.core.ThawException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetDesign.Extract;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The statements that bring a target table up to date with its definition. Those that have run already are left out. */
public final class TargetAlterations {
    private final TargetDdl ddl;
    private final Table table;
    private final Map<String, ColumnMetadata> existing;
    private final List<String> changes = new ArrayList<>();

    private TargetAlterations(TargetDdl ddl) {
        this.ddl = ddl;
        this.table = ddl.table();
        this.existing = ColumnMetadata.read(ddl.server(), table.target());
    }

    /** @param earlierOf what a column was in the definition that the table has had so far, unless it is new */
    public static List<String> of(TargetDdl ddl, Function<Column, Optional<Column>> earlierOf) {
        TargetAlterations all = new TargetAlterations(ddl);
        for (int i = 0; i < all.table.columns().size(); i++) {
            int index = i;
            earlierOf
                    .apply(all.table.columns().get(i))
                    .ifPresentOrElse(old -> all.alter(index, old), () -> all.add(index));
        }
        ddl.design().extracts().forEach(all::extract);
        return all.changes.stream()
                .map(change -> "ALTER TABLE " + name(all.table.target()) + " " + change)
                .toList();
    }

    public static boolean isRename(String statement) {
        return statement.contains("` RENAME COLUMN `");
    }

    private void add(int index) {
        Column column = table.columns().get(index);
        ColumnMetadata found = existing.get(column.targetName());
        if (found == null) {
            changes.add("ADD COLUMN IF NOT EXISTS " + declare(index) + " AFTER "
                    + name(table.columns().get(index - 1)));
        } else if (!found.type().equals(column.targetType().name())) {
            throw taken(column);
        }
    }

    private void alter(int index, Column old) {
        Column column = table.columns().get(index);
        ColumnMetadata found = existing.get(column.targetName());
        if (!old.targetName().equals(column.targetName()) && existing.containsKey(old.targetName())) {
            rename(old, column);
            found = existing.get(old.targetName());
        }
        String codec = ddl.design().details(column).codec();
        if (found == null) {
            throw ThawException.refused(table.target() + " has lost the column " + old.targetName()
                    + " in ClickHouse. Run `thaw init --adopt` with the earlier config.");
        } else if (!found.type().equals(column.targetType().name())) {
            changes.add("MODIFY COLUMN " + declare(index));
        } else if (codec != null && !found.hasCodec(codec)) {
            changes.add("MODIFY COLUMN " + name(column) + " CODEC(" + codec + ")");
        }
    }

    private void rename(Column old, Column column) {
        if (existing.containsKey(column.targetName())) {
            throw taken(column);
        }
        DependentViews.of(ddl.server(), table).requireNoneToBreak(old, column);
        changes.add("RENAME COLUMN " + name(old) + " TO " + name(column));
    }

    private ThawException taken(Column column) {
        return ThawException.refused(table.target() + " has a column " + column.targetName() + " of its own. Give "
                + column.sourceName() + " another `name` under `columns`, and run `thaw init`.");
    }

    private String declare(int index) {
        ColumnDdl columns = new ColumnDdl(table, ddl.design());
        Column column = table.columns().get(index);
        return table.isOptional(index) ? columns.declareAdded(column) : columns.declare(column);
    }

    private void extract(Extract extract) {
        ColumnMetadata found = existing.get(extract.name());
        if (found == null) {
            changes.add("ADD COLUMN IF NOT EXISTS " + ColumnDdl.declare(extract, ddl.typeOf(extract)));
        } else if (!found.type().equals(ddl.typeOf(extract)) || !found.comment().equals(ColumnDdl.origin(extract))) {
            throw ThawException.refused(table.target() + " has another column " + extract.name()
                    + " than `extract` describes. Choose another name, or run: ALTER TABLE " + name(table.target())
                    + " DROP COLUMN " + ClickHouseSql.quote(extract.name()));
        }
    }
}
