package dev.thaw.operations.plan;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.PolicyRules;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TableConfig.ColumnConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.init.JsonFidelity;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Profile;
import dev.thaw.snowflake.Profile.ColumnProfile;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.Uniqueness;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What the catalogue and the data say about how a table should be moved.
 *
 * @param table with the key, the time and the sorting columns that are proposed
 * @param keys the sets of columns that are unique today, best first
 * @param times the columns that could be the event time, best first
 */
record TableSurvey(
        Table table,
        SourceFacts facts,
        Profile profile,
        Origin keyOrigin,
        List<List<Column>> keys,
        List<Column> times) {
    private static final Pattern CHANGING =
            Pattern.compile("(?i).*(UPDAT|MODIF|CHANG|DELET|LAST|INGEST|LOAD|SYNC|EXPIR).*");

    /** A name in an expression, unless it is a function's. Strings are matched so that nothing in them passes for one. */
    private static final Pattern NAME = Pattern.compile("'[^']*+'|(\"(?:[^\"]|\"\")++\"|[A-Za-z_][\\w$]*+)(?!\\s*\\()");

    /** Why the table has the key that it has, or none. */
    enum Origin {
        DECLARED,
        DECLARED_BUT_REPEATED,
        GUESSED,
        NONE
    }

    /**
     * @param writers those of a table. A key is guessed only for producers, whose table the user has named and will check
     * @throws ThawException if the table cannot be moved as it is
     */
    static TableSurvey of(Snowflake session, SourceName source, Writers writers) {
        Catalog catalog = new Catalog(session, source);
        List<CatalogColumn> described = catalog.columns();
        SourceFacts facts = catalog.facts();
        catalog.requireTimeTravel();
        TableConfig unkeyed = config(
                source, described, facts.kind() == SourceFacts.Kind.TABLE ? writers : Writers.SNOWFLAKE, List.of());
        Table draft = define(unkeyed, described);
        requireExact(session, draft, unkeyed);
        Profile profile = Profile.of(session, source, draft.sourceColumns());

        Set<String> comparable = described.stream()
                .filter(CatalogColumn::comparesAlike)
                .map(CatalogColumn::name)
                .collect(toSet());
        Profile sortable = new Profile(
                profile.rows(),
                profile.columns().stream()
                        .filter(column -> comparable.contains(column.column().sourceName()))
                        .toList());
        List<Column> declared = IntStream.range(0, described.size())
                .filter(i -> described.get(i).primaryKey())
                .mapToObj(draft.sourceColumns()::get)
                .toList();
        List<List<Column>> keys = List.of();
        Origin origin = Origin.NONE;
        if (!declared.isEmpty() && declared.stream().map(Column::sourceName).allMatch(comparable::contains)) {
            keys = Uniqueness.keysAmong(session, source, List.of(declared));
            origin = keys.isEmpty() ? Origin.DECLARED_BUT_REPEATED : Origin.DECLARED;
        } else if (unkeyed.writers() == Writers.KAFKA && declared.isEmpty()) {
            keys = KeyFinder.guess(session, source, sortable);
            origin = keys.isEmpty() ? Origin.NONE : Origin.GUESSED;
        }
        // Producers that take a primary key for one would update rows, which a table with no key cannot do.
        Writers chosen = !declared.isEmpty() && keys.isEmpty() ? Writers.SNOWFLAKE : unkeyed.writers();
        List<Column> key = keys.stream().findFirst().orElse(List.of());
        List<Column> times = times(sortable, facts);
        TableConfig config = config(source, described, chosen, key)
                .sortedBy(
                        key.isEmpty() ? quoted(sorting(sortable, facts, times)) : List.of(),
                        quoted(times).stream().findFirst().orElse(null));
        return new TableSurvey(define(config, described), facts, profile, origin, keys, times);
    }

    private static void requireExact(Snowflake session, Table table, TableConfig config) {
        PolicyRules rules = new PolicyRules(false, List.of());
        List<String> problems =
                new ArrayList<>(PolicyAuditor.examine(session, rules, table).unexempted(rules, table).stream()
                        .map(policy -> policy.problem()
                                + (policy.column() == null
                                        ? ""
                                        : " Or leave column " + policy.column() + " out with `skip`."))
                        .toList());
        if (!new Catalog(session, table.source()).showsWhatItReads()) {
            problems.add(
                    "Snowflake does not say what this view reads, so nobody can rule out a policy under it. Plan it with a role that owns"
                            + " the secure views in it, or add it by hand with `policyCheck: waived`.");
        }
        if (problems.isEmpty()) {
            problems.addAll(JsonFidelity.problems(session, table, config));
        }
        if (!problems.isEmpty()) {
            throw ThawException.refused(String.join(" ", problems));
        }
    }

    private static Table define(TableConfig config, List<CatalogColumn> described) {
        return new Definition(config, described).table(1, null, false, Column::targetType);
    }

    /** Where two columns would get one name in ClickHouse, the later one gets a number too. */
    private static TableConfig config(
            SourceName source, List<CatalogColumn> described, Writers writers, List<Column> key) {
        Set<String> taken = new HashSet<>(Set.of(Definition.VERSION, Definition.DELETED, Definition.ROW_ID));
        Map<String, ColumnConfig> renamed = new HashMap<>();
        for (CatalogColumn column : described) {
            String name = column.name().toLowerCase(Locale.ROOT);
            boolean offsetTaken = column.type().startsWith("TIMESTAMP_TZ") && !taken.add(name + "_offset");
            if (!taken.add(name) || offsetTaken) {
                renamed.put(
                        Identifiers.quote(column.name()),
                        ColumnConfig.named(name + "_" + (described.indexOf(column) + 1)));
            }
        }
        return TableConfig.of(source, new TargetName("default", source.table()), writers, quoted(key), renamed);
    }

    private static List<String> quoted(List<Column> columns) {
        return columns.stream()
                .map(column -> Identifiers.quote(column.sourceName()))
                .toList();
    }

    /**
     * The clustering key shows what queries filter on. This is only for a table with no key: one with a key is sorted by that alone,
     * since a later upsert with other sorting values would leave two rows.
     */
    private static List<Column> sorting(Profile sortable, SourceFacts facts, List<Column> times) {
        Map<String, Column> usable = sortable.columns().stream()
                .map(ColumnProfile::column)
                .collect(toMap(Column::sourceName, column -> column));
        List<Column> clustered = clusteredBy(facts).stream()
                .filter(usable::containsKey)
                .map(usable::get)
                .toList();
        return clustered.isEmpty() ? times.stream().limit(1).toList() : clustered;
    }

    private static List<String> clusteredBy(SourceFacts facts) {
        return NAME.matcher(facts.clusterBy())
                .results()
                .map(name -> name.group(1))
                .filter(Objects::nonNull)
                .map(Identifiers::resolve)
                .distinct()
                .toList();
    }

    /** A time that the table is clustered by is cheapest to filter on. One that changes would move rows between minutes. */
    private static List<Column> times(Profile profile, SourceFacts facts) {
        return profile.columns().stream()
                .filter(column -> column.column().sourceType().isCalendar()
                        && column.fits(column.column().targetType()))
                .sorted(Comparator.comparing((ColumnProfile column) ->
                                !clusteredBy(facts).contains(column.column().sourceName()))
                        .thenComparing(column ->
                                CHANGING.matcher(column.column().sourceName()).matches())
                        .thenComparing(column -> column.nulls() > 0)
                        .thenComparing(column -> !column.column().sourceType().isTimestamp()))
                .map(ColumnProfile::column)
                .toList();
    }

    ColumnProfile profileOf(Column column) {
        return profile.columns().stream()
                .filter(found -> found.column().sourceName().equals(column.sourceName()))
                .findAny()
                .orElseThrow();
    }
}
