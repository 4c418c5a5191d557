package dev.thaw.queries.advise;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.TargetType;
import dev.thaw.queries.advise.Advice.ColumnUse;
import dev.thaw.queries.advise.Usage.Query;
import dev.thaw.queries.advise.Workload.Filter;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Profile;
import dev.thaw.snowflake.Profile.ColumnProfile;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceFacts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code advise}: gathers the evidence from Snowflake, and has the keys that it suggests measured. */
public final class Advisor {
    private final Request request;
    private final Usage usage;
    private final SourceFacts facts;
    private final List<CatalogColumn> catalog;
    private final long rows;
    private final Map<Column, Long> distinct = new LinkedHashMap<>();
    private final List<Column> columns;

    /**
     * @param key as in the config, like {@code orderBy}. If it is empty, the table's primary key
     * @param skipped gives those of the columns that must not be read
     * @param queries null for those of the account's history
     * @param database where the scratch tables go in ClickHouse
     */
    public record Request(
            SourceName source,
            List<String> key,
            List<String> orderBy,
            Function<List<String>, List<String>> skipped,
            @Nullable List<String> queries,
            int sampleRows,
            String database) {}

    private Advisor(Snowflake snowflake, Request request) {
        Catalog table = new Catalog(snowflake, request.source);
        this.request = request;
        this.usage = new Usage(snowflake, request.source);
        List<CatalogColumn> all = table.columns();
        List<String> skipped =
                request.skipped.apply(all.stream().map(CatalogColumn::name).toList());
        this.catalog =
                all.stream().filter(column -> !skipped.contains(column.name())).toList();
        this.facts = table.facts();
        List<Column> movable = new ArrayList<>();
        catalog.forEach(found -> ColumnType.parse(found.type())
                .map(type -> Column.plain(found.name(), type, found.nullable(), "c" + movable.size()))
                .ifPresent(movable::add));
        Profile profile = Profile.of(snowflake, request.source, movable);
        profile.columns().forEach(each -> distinct.put(fitted(each), each.distinct()));
        this.rows = profile.rows();
        this.columns = List.copyOf(distinct.keySet());
    }

    public static Advice advise(Environment environment, Request request, Consumer<String> progress) {
        try (ClickHouse clickhouse = new ClickHouse(environment, "advise");
                Snowflake snowflake = new Snowflake(environment, "advise")) {
            ServerVersion.of(clickhouse, progress);
            progress.accept("Reading " + request.source + " and its history in Snowflake.");
            return new Advisor(snowflake, request).advise(clickhouse, progress);
        }
    }

    /** With a type in ClickHouse that holds the column's NULLs and its farthest dates. */
    private static Column fitted(ColumnProfile profile) {
        Column column = profile.column();
        TargetType type =
                profile.fits(column.targetType()) || !column.sourceType().isCalendar()
                        ? column.targetType()
                        : TargetType.parse(
                                "DateTime64(" + Math.min(6, column.sourceType().scale()) + ")");
        return column.withTargetType(profile.nulls() > 0 ? type.orNull() : type);
    }

    private Advice advise(ClickHouse clickhouse, Consumer<String> progress) {
        QueryParser parser = new QueryParser(request.source, columns);
        Optional<Workload> history = usage.queries().map(queries -> new Workload(parser, queries));
        List<String> given = request.queries;
        Workload workload = given == null
                ? history.orElse(new Workload(parser, List.of()))
                : new Workload(
                        parser, given.stream().map(sql -> new Query(sql, 1, 1)).toList());
        List<Column> used = Candidates.rank(distinct, workload);
        List<Column> usable = used.stream().filter(each -> unfit(each) == null).toList();
        Optional<Clustering> clustering = usage.clusteringInformation(
                        facts.clusterBy().isEmpty() ? (usable.isEmpty() ? columns : usable).get(0) : null)
                .flatMap(Clustering::parse);
        List<Filter> filters = workload.filters(
                condition -> unfit(condition.column()) == null ? usage.evaluate(condition) : Optional.empty());
        return new Advice(
                request.source.toString(),
                Worth.of(facts, clustering, history.map(Workload::runs), workload, usage.changedHours()),
                facts.clusterBy(),
                clustering.orElse(null),
                usage.reclusteringCredits().orElse(null),
                workload.runs(),
                workload.unparsed(),
                used.stream()
                        .map(each -> new ColumnUse(
                                Trials.name(each),
                                workload.filterShare(each),
                                workload.joinShare(each),
                                distinct.getOrDefault(each, 0L),
                                unfit(each)))
                        .toList(),
                filters.isEmpty()
                        ? null
                        : new Trials(clickhouse, usage, request, progress)
                                .run(columns, rows, orderBys(parser, usable), key(), filters, usable.get(0)));
    }

    /** Today's, then the columns of the clustering key, then those that the queries suggest. */
    private List<List<Column>> orderBys(QueryParser parser, List<Column> usable) {
        List<Column> clustered = parser.columnsIn(facts.clusterBy()).stream()
                .filter(column -> unfit(column) == null)
                .toList();
        return Stream.concat(
                        Stream.of(resolve(request.orderBy)),
                        Stream.concat(Stream.of(clustered), Candidates.keys(usable, distinct).stream())
                                .filter(key -> !key.isEmpty()))
                .distinct()
                .toList();
    }

    private List<Column> key() {
        return request.key.isEmpty()
                ? columns.stream()
                        .filter(column -> declared(column).primaryKey() && unfit(column) == null)
                        .toList()
                : resolve(request.key);
    }

    private List<Column> resolve(List<String> typed) {
        List<String> names = columns.stream().map(Column::sourceName).toList();
        List<Column> found = new ArrayList<>();
        for (String name : typed) {
            String refusal = request.source + ": `key` or `orderBy` names " + name
                    + ", which is not a column that can be in a sorting key. `thaw check` says why.";
            found.add(Identifiers.candidates(name, names).stream()
                    .map(each -> columns.get(names.indexOf(each)))
                    .filter(column -> unfit(column) == null)
                    .findFirst()
                    .orElseThrow(() -> ThawException.misconfigured(refusal)));
        }
        return found;
    }

    private @Nullable String unfit(Column column) {
        if (!declared(column).comparesAlike()) {
            return "the warehouses compare " + declared(column).type() + " differently";
        }
        return column.targetType().nullable() ? "it has NULLs" : null;
    }

    private CatalogColumn declared(Column column) {
        return catalog.stream()
                .filter(found -> found.name().equals(column.sourceName()))
                .findAny()
                .orElseThrow();
    }
}
