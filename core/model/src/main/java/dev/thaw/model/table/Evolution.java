package dev.thaw.model.table;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.TableConfig.ColumnConfig;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.type.TargetType;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.type.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The next definition of a table, from the earlier one, Snowflake's columns and the config. A column keeps its place for good, even
 * once Snowflake has dropped it, and new ones come last.
 */
public final class Evolution {
    private final Table earlier;
    private final Drift drift;
    private final Definition definition;

    /** The earlier columns that are no derived ones, by the names that they have in Snowflake now. */
    private final Map<String, Column> earlierByName = new LinkedHashMap<>();

    private final Set<String> dropped = new HashSet<>();
    private final List<String> incompatible = new ArrayList<>();

    /** @throws ThawException if it cannot tell a renamed column from a new one */
    public Evolution(Table earlier, List<CatalogColumn> catalog, TableConfig config) {
        this(earlier, catalog, config, name -> settingsOf(config, name).isPresent());
    }

    /** @param isExplained whether the operator has said of a name that it is new, or whose it was */
    private Evolution(Table earlier, List<CatalogColumn> catalog, TableConfig config, Predicate<String> isExplained) {
        this.earlier = earlier;
        this.drift = new Drift(earlier, catalog);
        Map<String, CatalogColumn> rest = new LinkedHashMap<>();
        catalog.forEach(column -> rest.put(column.name(), column));
        Map<String, String> renamed = renames(config);
        List<CatalogColumn> aligned = new ArrayList<>();
        for (Column column : earlier.columns()) {
            if (!column.sourceType().isDerived()) {
                aligned.add(align(column, rest.remove(renamed.getOrDefault(column.sourceName(), column.sourceName()))));
            }
        }
        for (String name : earlier.skipped()) {
            CatalogColumn found = rest.remove(name);
            // The config may go on naming one that Snowflake has dropped.
            if (found != null || !config.skippedAmong(List.of(name)).isEmpty()) {
                aligned.add(requireNonNullElse(found, CatalogColumn.of(name, "VARIANT", true)));
            }
        }
        new PossibleRenames(drift, renamed, isExplained).requireNone();
        aligned.addAll(rest.values());
        this.definition = new Definition(config, aligned);
    }

    /**
     * For a change that Thaw follows by itself. The config may be older than the definition or ahead of it, so it counts only for
     * new columns and for codecs.
     */
    public static Evolution unattended(Table earlier, List<CatalogColumn> catalog, TableConfig config) {
        Map<String, ColumnConfig> columns = new HashMap<>();
        for (Column column : earlier.columns()) {
            if (!column.sourceType().isDerived()) {
                ColumnConfig given = settingsOf(config, column.sourceName()).orElse(ColumnConfig.DEFAULT);
                columns.put(
                        quoted(column),
                        new ColumnConfig(
                                column.targetName(),
                                given.type() == null
                                        ? null
                                        : column.targetType().name(),
                                given.codec(),
                                false,
                                null));
            }
        }
        earlier.skipped().forEach(name -> columns.put(Identifiers.quote(name), ColumnConfig.SKIPPED));
        for (CatalogColumn added : new Drift(earlier, catalog).added()) {
            Optional<ColumnConfig> given = settingsOf(config, added.name()).filter(settings -> settings.was() == null);
            if (!earlier.skipped().isEmpty()) {
                throw ThawException.refused(
                        earlier + " has the new column " + added.name()
                                + " in Snowflake, and it may be as secret as those that are skipped. Run `thaw init` to move it, or first give it `skip: true`.");
            }
            given.ifPresent(settings -> columns.putIfAbsent(Identifiers.quote(added.name()), settings));
        }
        List<String> sorting = earlier.identityColumns().stream()
                .filter(column -> !column.sourceType().isDerived())
                .map(Evolution::quoted)
                .toList();
        return new Evolution(
                earlier,
                catalog,
                new TableConfig(
                        earlier.source(),
                        earlier.target(),
                        earlier.view(),
                        earlier.hasKey()
                                ? earlier.keyColumns().stream()
                                        .map(Evolution::quoted)
                                        .toList()
                                : List.of(),
                        earlier.timeColumn().map(Evolution::quoted).orElse(null),
                        earlier.writers(),
                        sorting,
                        earlier.partitionBy(),
                        columns,
                        earlier.ignoreFields(),
                        config.exemptPolicies(),
                        config.inexactJson(),
                        Map.of(),
                        earlier.appendOnly(),
                        config.interval(),
                        null,
                        null),
                name -> settingsOf(config, name)
                        .filter(settings -> settings.was() == null)
                        .isPresent());
    }

    private static String quoted(Column column) {
        return Identifiers.quote(column.sourceName());
    }

    private static Optional<ColumnConfig> settingsOf(TableConfig config, String name) {
        return config.columns().entrySet().stream()
                .filter(entry ->
                        !Identifiers.candidates(entry.getKey(), List.of(name)).isEmpty())
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** From the old name to the new. A {@code was} that has done its work may stay in the config. */
    private Map<String, String> renames(TableConfig config) {
        List<String> gone = earlier.columns().stream()
                .filter(column ->
                        !column.sourceType().isDerived() && drift.found(column).isEmpty())
                .map(Column::sourceName)
                .toList();
        Map<String, String> renamed = new HashMap<>();
        for (CatalogColumn added : drift.added()) {
            settingsOf(config, added.name()).map(ColumnConfig::was).ifPresent(was -> {
                List<String> found = Identifiers.candidates(was, gone);
                if (found.size() != 1 || renamed.put(found.get(0), added.name()) != null) {
                    throw ThawException.misconfigured(earlier + ": the `was` of " + added.name()
                            + " must name one column that Snowflake no longer has. Those are: " + gone + ".");
                } else if (earlier.columns().stream()
                        .anyMatch(old -> old.sourceName().equals(added.name())
                                && !old.sourceName().equals(found.get(0)))) {
                    throw ThawException.misconfigured(
                            earlier + ": " + added.name()
                                    + " is also the name of a dropped column, whose values ClickHouse keeps."
                                    + " Give the renamed column another name in Snowflake, or remove `was` to let it take the dropped one's place.");
                }
            });
        }
        return renamed;
    }

    private CatalogColumn align(Column column, @Nullable CatalogColumn found) {
        earlierByName.put(found == null ? column.sourceName() : found.name(), column);
        if (found == null) {
            dropped.add(column.sourceName());
            return CatalogColumn.of(column.sourceName(), column.sourceType().toString(), true);
        }
        Optional<CatalogColumn> merged = drift.merge(column, found);
        if (merged.isEmpty()) {
            Drift.change(column, found).ifPresent(incompatible::add);
        }
        return merged.orElse(found);
    }

    public Definition definition() {
        return definition;
    }

    /** The changes in Snowflake that stored values may not fit, each as a clause. */
    public List<String> incompatibleChanges() {
        return List.copyOf(incompatible);
    }

    /** What a column of the next definition was in the earlier one. */
    public Optional<Column> earlierOf(Column column) {
        if (column.sourceType() instanceof UtcOffsetType offset) {
            return Optional.ofNullable(earlierByName.get(offset.timestamp()))
                    .map(earlier.columns()::indexOf)
                    .filter(earlier::keepsOffsetOf)
                    .map(index -> earlier.columns().get(index + 1));
        }
        return column.sourceType() instanceof RowIdType
                ? Optional.of(column).filter(id -> !earlier.hasKey())
                : Optional.ofNullable(earlierByName.get(column.sourceName()));
    }

    /** An earlier column's type, made as wide as its source has become. ClickHouse cannot alter a sorting column, so that stays. */
    public Optional<TargetType> widenedType(Column column) {
        return earlierOf(column)
                .filter(old -> column.sourceType().covers(old.sourceType()))
                .map(old -> {
                    if (earlier.identityColumns().contains(old)
                            || column.sourceType()
                                    .defaultTarget()
                                    .equals(old.sourceType().defaultTarget())) {
                        return old.targetType();
                    }
                    TargetType wide = TargetType.defaultFor(column.sourceType());
                    return old.targetType().nullable() ? wide.orNull() : wide;
                });
    }

    /** @param unconfigured see {@link Definition#table} */
    public Table table(int partitions, Function<Column, TargetType> unconfigured) {
        List<Column> renamed = new ArrayList<>(earlier.columns());
        earlierByName.forEach((name, column) ->
                renamed.set(earlier.columns().indexOf(column), Column.plain(name, column.sourceType(), true, name)));
        Table next = definition.table(
                partitions,
                earlier.withColumns(renamed),
                earlier.columns().get(0).allYears(),
                unconfigured);
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < next.columns().size(); i++) {
            Column column = next.columns().get(i);
            Column traced =
                    earlierOf(column).map(old -> withLineage(column, old)).orElseGet(() -> withFill(column));
            boolean sorts = next.identity().contains(i);
            if (traced.lineage().dropped() && (sorts || Objects.equals(next.time(), i))) {
                throw ThawException.refused(
                        earlier + " is paused, since Snowflake has lost the column " + column.sourceName()
                                + ". Take it out of `orderBy`, `time` and `key`, and run `thaw rebuild`.");
            }
            boolean mustHoldNull = column.sourceType() instanceof UtcOffsetType
                    ? columns.get(i - 1).targetType().nullable()
                    : traced.lineage().relaxed() && !sorts;
            columns.add(mustHoldNull ? traced.withTargetType(traced.targetType().orNull()) : traced);
        }
        return next.withColumns(List.copyOf(columns));
    }

    private Column withLineage(Column column, Column old) {
        Lineage lineage = old.lineage();
        boolean gone = dropped.contains(
                column.sourceType() instanceof UtcOffsetType offset ? offset.timestamp() : column.sourceName());
        return column.withLineage(new Lineage(
                former(lineage.formerSourceNames(), old.sourceName(), column.sourceName()),
                former(lineage.formerTargetNames(), old.targetName(), column.targetName()),
                column.sourceType().covers(old.sourceType()) ? lineage.fill() : null,
                column.nullable() && (lineage.relaxed() || gone || !old.nullable()),
                gone));
    }

    private static List<String> former(List<String> earlier, String last, String name) {
        return Stream.concat(earlier.stream(), Stream.of(last))
                .filter(other -> !other.equals(name))
                .distinct()
                .toList();
    }

    private Column withFill(Column column) {
        String fill = definition.catalog().stream()
                .filter(found -> found.name().equals(column.sourceName()))
                .findAny()
                .map(CatalogColumn::byDefault)
                .flatMap(sql -> new ColumnDefault(column, sql).constant())
                .map(Values::text)
                .orElse(null);
        return column.withLineage(new Lineage(List.of(), List.of(), fill, false, false));
    }
}
