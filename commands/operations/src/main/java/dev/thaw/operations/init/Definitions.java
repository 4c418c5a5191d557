package dev.thaw.operations.init;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.Cluster;
import dev.thaw.clickhouse.schema.TargetSchema;
import dev.thaw.core.ThawException;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.ColumnDefault;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Evolution;
import dev.thaw.model.table.Redefinition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetDesign;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.TargetType;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Profile;
import dev.thaw.snowflake.Profile.ColumnProfile;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceSession;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a table's definition from the config, the catalogue and what was defined before. */
public final class Definitions {
    private final Config settings;
    private final Consumer<String> progress;
    private final Snowflake snowflake;
    private final ClickHouse clickhouse;
    private final boolean allYears;

    public Definitions(Config settings, Snowflake snowflake, ClickHouse clickhouse, Consumer<String> progress) {
        this.settings = settings;
        this.progress = progress;
        this.snowflake = snowflake;
        this.clickhouse = clickhouse;
        this.allYears = TargetSchema.showsAllYears(clickhouse);
    }

    /**
     * A table as it is to be defined.
     *
     * @param change null for a table that is new
     */
    public record Draft(
            Table table,
            TargetDesign design,
            @Nullable TopicFeed feed,
            @Nullable Redefinition change) {
        /** All of them, for a table that is new. */
        public List<Column> addedColumns() {
            return change == null ? table.columns() : change.added();
        }
    }

    /** For {@code init} and {@code check}. It refuses what would take a rebuild. */
    public Draft define(TableConfig config, @Nullable Table earlier) {
        Catalog catalog = new Catalog(snowflake, config.source());
        String cluster = settings.cluster();
        if (cluster == null) {
            Cluster.requireOneShard(clickhouse, config.target().database());
            Cluster.requireOneCopy(clickhouse, config.target());
        }
        if (earlier != null) {
            if (!Objects.equals(
                    cluster,
                    earlier.sharding() == null ? null : earlier.sharding().cluster())) {
                throw ThawException.misconfigured(earlier
                        + ": `cluster` has changed since `thaw init`, and stored rows depend on it. Put it back.");
            }
            return alter(earlier, new Evolution(earlier, catalog.columns(), config), config.topic());
        }
        Definition definition = new Definition(config, catalog.columns());
        requireWritable(definition, catalog.facts());
        Table table = withTypes(
                types -> definition.table(settings.partitions(), null, allYears, types), column -> Optional.empty());
        return draft(
                definition,
                cluster == null ? table : table.shardedBy(new Cluster(clickhouse, cluster).sharding()),
                config.topic(),
                null);
    }

    /** For a change in Snowflake that needs no operator. */
    Draft follow(TableControl control, List<CatalogColumn> catalog) {
        TopicFeed feed = control.defined().feed();
        return alter(
                control.table(),
                Evolution.unattended(control.table(), catalog, settings.table(control.table())),
                feed == null ? null : feed.topic());
    }

    private Draft alter(Table earlier, Evolution evolution, @Nullable TopicConfig topic) {
        Table table = withTypes(
                types -> evolution.table(settings.partitions(), types),
                column -> evolution
                        .widenedType(column)
                        .map(type -> column.nullable() && !column.targetType().holdsNull() ? type.notNull() : type));
        Redefinition change = new Redefinition(earlier, table, evolution);
        change.requireAlterable();
        return draft(evolution.definition(), table, topic, change);
    }

    /** For {@code rebuild}. A column that has no type in the config keeps its own, if Thaw could have chosen that and the values still fit. */
    public Draft rebuild(TableControl control, TableConfig config) {
        Table earlier = control.table();
        Evolution evolution = new Evolution(earlier, new Catalog(snowflake, config.source()).columns(), config);
        List<Column> kept = evolution.table(settings.partitions(), Column::targetType).sourceColumns().stream()
                .filter(column -> DefaultTypes.dependOnValues(column)
                        && DefaultTypes.kept(evolution, column).isPresent())
                .toList();
        Set<String> outgrown = profile(earlier.source(), kept)
                .filter(found ->
                        !found.fits(DefaultTypes.kept(evolution, found.column()).orElseThrow()))
                .map(found -> found.column().sourceName())
                .collect(toSet());
        Table table = withTypes(
                types -> evolution.table(settings.partitions(), types),
                column -> DefaultTypes.kept(evolution, column).filter(type -> !outgrown.contains(column.sourceName())));
        TopicFeed feed = control.defined().feed();
        return draft(
                evolution.definition(),
                table,
                feed == null ? null : feed.topic(),
                new Redefinition(earlier, table, evolution));
    }

    /** The same once the migration is complete, when Snowflake may be gone. */
    public static Draft rebuildWithoutSource(TableControl control, TableConfig config) {
        Table earlier = control.table();
        List<CatalogColumn> catalog = earlier.sourceColumns().stream()
                .map(column -> CatalogColumn.of(
                        column.sourceName(), column.sourceType().toString(), column.nullable()))
                .toList();
        Evolution evolution = new Evolution(earlier, catalog, config);
        Table table = evolution.table(
                earlier.partitions(),
                column -> DefaultTypes.kept(evolution, column).orElse(column.targetType()));
        return new Draft(
                table,
                TargetDesign.of(evolution.definition(), table, ""),
                control.defined().feed(),
                new Redefinition(earlier, table, evolution));
    }

    /**
     * A first pass finds the columns whose type depends on their values, so that they are profiled together.
     *
     * @param settled the type of a column that has one already
     */
    private Table withTypes(
            Function<Function<Column, TargetType>, Table> table, Function<Column, Optional<TargetType>> settled) {
        List<Column> undecided = new ArrayList<>();
        Table draft = table.apply(column -> {
            if (DefaultTypes.dependOnValues(column) && settled.apply(column).isEmpty()) {
                undecided.add(column);
            }
            return column.targetType();
        });
        Set<String> present =
                draft.sourceColumns().stream().map(Column::sourceName).collect(toSet());
        undecided.removeIf(column -> !present.contains(column.sourceName()));
        Map<String, TargetType> chosen = profile(draft.source(), undecided)
                .collect(toMap(found -> found.column().sourceName(), found -> choose(draft.source(), found)));
        return table.apply(column ->
                settled.apply(column).orElseGet(() -> chosen.getOrDefault(column.sourceName(), column.targetType())));
    }

    private Stream<ColumnProfile> profile(SourceName source, List<Column> columns) {
        return columns.isEmpty() ? Stream.empty() : Profile.of(snowflake, source, columns).columns().stream();
    }

    private Draft draft(
            Definition definition, Table table, @Nullable TopicConfig topic, @Nullable Redefinition change) {
        Map<String, String> defaults = new TreeMap<>();
        definition.catalog().stream()
                .filter(column -> !table.skipped().contains(column.name()))
                .forEach(column ->
                        Optional.ofNullable(column.byDefault()).ifPresent(sql -> defaults.put(column.name(), sql)));
        if (topic != null) {
            // The relay has to fill in the time that Snowflake would have, also once that is gone.
            Supplier<ZoneId> zone =
                    () -> requireNonNullElseGet(topic.timezone(), () -> SourceSession.zoneOfUser(snowflake));
            table.sourceColumns()
                    .forEach(column -> defaults.computeIfPresent(
                            column.sourceName(), (name, sql) -> new ColumnDefault(column, sql).inZone(zone)));
        }
        String comment = new Catalog(snowflake, table.source()).facts().comment();
        return new Draft(
                table,
                TargetDesign.of(definition, table, comment),
                topic == null ? null : new TopicFeed(topic, defaults),
                change);
    }

    private static void requireWritable(Definition definition, SourceFacts facts) {
        TableConfig config = definition.config();
        if (config.writers() == Writers.SNOWFLAKE) {
            return;
        } else if (facts.kind() != SourceFacts.Kind.TABLE) {
            throw ThawException.misconfigured(
                    config.source() + " is " + facts.kind().withArticle()
                            + ", which no producer can write. Set `writers: snowflake` to mirror it.");
        }
        if (config.key().isEmpty()
                && !config.appendOnly()
                && definition.catalog().stream().anyMatch(CatalogColumn::primaryKey)) {
            throw ThawException.misconfigured(config.source()
                    + " has a primary key, and the config has no `key`, so a producer's update would add a second row."
                    + " Set `key`, or `appendOnly: true` if that is meant.");
        }
    }

    private TargetType choose(SourceName table, ColumnProfile profile) {
        Column column = profile.column();
        TargetType type =
                column.targetType().nullable() ? DefaultTypes.choose(profile).orNull() : DefaultTypes.choose(profile);
        if (column.sourceType().isCalendar() && !type.equals(column.targetType())) {
            progress.accept(table + ": column " + column.sourceName() + " has values beyond " + column.targetType()
                    + ", so it becomes " + type + ".");
        }
        return type;
    }
}
