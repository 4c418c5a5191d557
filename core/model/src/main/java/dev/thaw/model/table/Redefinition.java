package dev.thaw.model.table;

import dev.thaw.core.ThawException;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Says what it takes to get from a table's definition to the next: an {@code ALTER}, a rebuild, or a new migration. */
public record Redefinition(Table earlier, Table next, Evolution evolution) {
    /** @throws ThawException unless {@code ALTER TABLE} in ClickHouse is enough */
    public void requireAlterable() {
        requireRebuildable();
        evolution.incompatibleChanges().stream().findFirst().ifPresent(change -> {
            throw ThawException.refused(
                    earlier + " is paused, since in Snowflake " + change + ". Run `thaw rebuild`, or undo that.");
        });
        Map<String, Boolean> changed = new LinkedHashMap<>();
        changed.put("`skip`", skipsMore());
        changed.put("`key`", changesKey());
        changed.put("`appendOnly`", earlier.appendOnly() != next.appendOnly());
        changed.put("`orderBy`", changesIdentity());
        changed.put(
                "`time`",
                !earlier.timeColumn()
                        .equals(next.timeColumn()
                                .map(time -> evolution.earlierOf(time).orElse(time))));
        changed.put("`partitionBy`", !Objects.equals(earlier.partitionBy(), next.partitionBy()));
        forEachKept((old, column) -> {
            changed.put("the type of column " + column.sourceName(), !isWidened(old, column));
            changed.put(
                    "the name of the sorting column " + column.sourceName(),
                    next.identityColumns().contains(column) && !old.targetName().equals(column.targetName()));
        });
        first(changed).ifPresent(setting -> {
            throw ThawException.misconfigured(
                    earlier + ": " + setting
                            + " has changed since `thaw init`, and stored rows depend on it. Run `thaw rebuild`, or put it back.");
        });
    }

    /** @throws ThawException if the live log, or the producers that write it, depend on what has changed */
    public void requireRebuildable() {
        boolean written = earlier.writers() == Writers.KAFKA;
        Map<String, Boolean> changed = new LinkedHashMap<>();
        changed.put("`source`", !earlier.source().equals(next.source()));
        changed.put("`writers`", earlier.writers() != next.writers());
        changed.put("`partitions`", earlier.partitions() != next.partitions());
        changed.put("`skip`", written && skipsMore());
        changed.put("`key`", written && changesKey());
        changed.put("`appendOnly`", written && next.appendOnly() && !earlier.appendOnly());
        // A key's text, and so its partition, follows its type.
        changed.put(
                "the type of the key in Snowflake",
                written && next.keyColumns().stream().anyMatch(this::changesForm));
        first(changed).ifPresent(setting -> {
            throw ThawException.misconfigured(
                    earlier + ": " + setting
                            + " has changed since `thaw init`, and the records in Kafka depend on it. Put it back, or see docs/failures.md to start the table over.");
        });
        if (written) {
            added().forEach(this::requireFillable);
            next.columns().forEach(this::requireUnusedField);
        }
    }

    private void requireFillable(Column added) {
        if (!added.acceptsNull() && added.fill() == null && !added.sourceType().isDerived()) {
            throw ThawException.misconfigured(
                    earlier + ": the new column " + added.sourceName()
                            + " must allow NULL on both sides or have a constant default, since records on their way do not have it. Drop its NOT NULL, or make its `type` Nullable.");
        }
    }

    /** Records are read by their fields' names, so a new or renamed column must not take one that another has had. */
    private void requireUnusedField(Column column) {
        String field = column.field();
        if (evolution.earlierOf(column).filter(old -> old.field().equals(field)).isEmpty()
                && next.columns().stream()
                        .anyMatch(other ->
                                !other.equals(column) && other.formerFields().contains(field))) {
            throw ThawException.misconfigured(
                    earlier + ": older records call another column " + field + ". Give the column "
                            + column.sourceName() + " another `name` under `columns`, and run `thaw init`.");
        }
    }

    private static Optional<String> first(Map<String, Boolean> changed) {
        return changed.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .findFirst();
    }

    private boolean isWidened(Column old, Column column) {
        TargetType type = column.targetType();
        boolean relaxed = column.lineage().relaxed() && !next.identityColumns().contains(column);
        return Stream.concat(Stream.of(old.targetType()), evolution.widenedType(column).stream())
                .anyMatch(allowed -> type.equals(relaxed ? allowed.orNull() : allowed)
                        || (column.sourceType().isDerived() && type.equals(allowed.orNull())));
    }

    private boolean skipsMore() {
        return earlier.columns().stream().map(Column::sourceName).anyMatch(next.skipped()::contains);
    }

    public boolean changesKey() {
        return !earlier.keyColumns().equals(earlierOf(next.keyColumns()));
    }

    public boolean changesIdentity() {
        return !earlier.identityColumns().equals(earlierOf(next.identityColumns()));
    }

    private List<Column> earlierOf(List<Column> columns) {
        return columns.stream()
                .map(column -> evolution.earlierOf(column).orElse(column))
                .toList();
    }

    public List<Column> added() {
        return next.columns().stream()
                .filter(column -> evolution.earlierOf(column).isEmpty())
                .toList();
    }

    /** The names that the columns have had in ClickHouse whose name or type changes there. */
    public Set<String> alteredInTarget() {
        Set<String> altered = new HashSet<>();
        forEachKept((old, column) -> {
            if (!old.targetName().equals(column.targetName())
                    || !old.targetType().equals(column.targetType())) {
                altered.add(old.targetName());
            }
        });
        return altered;
    }

    /** Visits each column that both definitions have, as it was and as it will be. */
    public void forEachKept(BiConsumer<Column, Column> visitor) {
        next.columns().forEach(column -> evolution.earlierOf(column).ifPresent(old -> visitor.accept(old, column)));
    }

    /** Whether Snowflake's values of the column are of another kind or scale than the stored ones. */
    public boolean changesForm(Column column) {
        ColumnType type = column.sourceType();
        return !type.isDerived()
                && evolution
                        .earlierOf(column)
                        .map(Column::sourceType)
                        .filter(old -> !type.covers(old) && !old.covers(type))
                        .isPresent();
    }
}
