package dev.thaw.operations.init;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.clickhouse.insert.Bucket;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.Context;
import dev.thaw.operations.RolePause;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.init.Definitions.Draft;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.Stage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code init}: works out all that a table lacks, refuses it before touching it, and then creates that. Each table stands alone. */
public final class Setup implements AutoCloseable {
    private final Context context;
    private final ClickHouse clickhouse;
    private final TopicCreator topics;
    private @Nullable Snowflake session;
    private Set<Instant> confirmedDdl = Set.of();
    private boolean hasSharedTopics;

    /** @param tables the sources of the tables that the text covers, and why it leaves out the others */
    public record Script(String text, TableResults<SourceName> tables) {}

    /** @param reading a sentence on how its changes are read, or none */
    private record Admitted(Steps steps, PolicyAudit audit, String reading) {}

    public Setup(Context context) {
        this.context = context;

        this.topics = new TopicCreator(context.kafka(), context.progress());
        this.clickhouse = context.clickhouse("init");
    }

    /** It signs in at the first need, since Snowflake may be gone once every table is complete. */
    private Snowflake snowflake() {
        if (session == null) {
            session = context.snowflake("init");
        }
        return session;
    }

    /** Takes the operator's word that the DDL which ended at these times has given no skipped column a name that is read. */
    public void confirmSkip(Set<Instant> times) {
        confirmedDdl = times;
    }

    /** Returns a line for each table. */
    public TableResults<String> applyEach(List<TableConfig> tables, UnfitTarget unfit) {
        context.registry().ping();
        List<TableConfig> underWay = underWay(tables);
        TableResults<String> ended = TableResults.of(
                tables.stream().filter(table -> !underWay.contains(table)).toList(),
                TableConfig::source,
                table -> new EndedTable(context, ended(table).orElseThrow()).apply(table));
        if (underWay.isEmpty()) {
            return ended;
        }
        TableResults<String> lines = plan(underWay, unfit)
                .then(Steps::table, this::admit)
                .then(admitted -> admitted.steps.table(), admitted -> Map.entry(admitted.steps, apply(admitted)))
                // Only now, since setting up a table is DDL under the views that read it.
                .then(done -> done.getKey().table(), done -> {
                    storeConfirmation(done.getKey());
                    return done.getValue();
                });
        return lines.and(ended);
    }

    /** Whoever first skips a column vouches for the table as it is then. */
    private void storeConfirmation(Steps steps) {
        boolean beginsToSkip = !steps.table().skipped().isEmpty()
                && (steps.earlier() == null || steps.earlier().table().skipped().isEmpty());
        (beginsToSkip ? Optional.of(snowflake().now()) : steps.confirmedDdl())
                .ifPresent(
                        time -> context.migration().progress(steps.table()).post(ProgressStore.SKIP_CONFIRMED, time));
    }

    private List<TableConfig> underWay(List<TableConfig> tables) {
        context.controlLog().tables(Duration.ZERO);
        return tables.stream().filter(table -> ended(table).isEmpty()).toList();
    }

    private Optional<TableControl> ended(TableConfig table) {
        return Optional.ofNullable(
                        context.controlLog().tables(Duration.ofMinutes(1)).get(table.target()))
                .filter(control -> control.phase().isOver());
    }

    /** Changes nothing. */
    public Script print(List<TableConfig> tables, UnfitTarget unfit) {
        TableResults<Steps> planned = plan(underWay(tables), unfit);
        return new Script(
                new SetupScript(context, topics, ServerVersion.of(clickhouse, context.progress()))
                        .text(planned.results()),
                planned.then(Steps::table, steps -> steps.table().source()));
    }

    private TableResults<Steps> plan(List<TableConfig> tables, UnfitTarget unfit) {
        Map<TargetName, TableControl> known = context.controlLog().tables(Duration.ZERO);
        for (TableControl other : known.values()) {
            int partitions = other.table().partitions();
            if (partitions != 0 && partitions != context.config().partitions()) {
                throw ThawException.misconfigured("`partitions` was " + partitions
                        + " at the first `thaw init`, and keys depend on it. Put it back.");
            }
        }
        Definitions definitions = new Definitions(context.config(), snowflake(), clickhouse, context.progress());
        return TableResults.of(
                tables, TableConfig::source, config -> plan(definitions, config, known.get(config.target()), unfit));
    }

    public static void requireUsableStage(Context context, Snowflake snowflake, TableConfig config) {
        Optional.ofNullable(config.stage())
                .ifPresent(stage -> Bucket.of(context.environment(), new Stage(snowflake, stage).url()));
    }

    public static void refuseIfAny(Table table, List<String> problems) {
        if (!problems.isEmpty()) {
            throw ThawException.refused(table + ": " + String.join(" ", problems));
        }
    }

    private Steps plan(Definitions definitions, TableConfig config, @Nullable TableControl earlier, UnfitTarget unfit) {
        if (earlier != null) {
            context.migration().requireSameTopics(earlier);
            context.requireNoRebuild(earlier.table());
        }
        Optional<Instant> confirmed = Optional.ofNullable(earlier)
                .flatMap(control -> context.skipGuard(snowflake(), control).require(confirmedDdl));
        Table before = earlier == null ? null : earlier.table();
        Draft draft = definitions.define(config, before);
        Table table = draft.table();
        Catalog catalog = new Catalog(snowflake(), table.source());
        SourceFacts facts = catalog.requireTimeTravel();
        new FeedSetup(context, draft, earlier).requireUsable();
        if (earlier == null) {
            requireUsableStage(context, snowflake(), config);
        }
        List<String> inSnowflake = new ArrayList<>();
        if (facts.tracking() == SourceFacts.Tracking.TOKEN && facts.kind() != SourceFacts.Kind.DYNAMIC_TABLE) {
            inSnowflake.add(facts.trackChangesStatement(table.source()));
        }
        if (earlier == null && table.writers() == Writers.KAFKA) {
            inSnowflake.addAll(
                    new PositionTable(snowflake(), context.name(), table).missingStatements(facts.retentionDays()));
        }
        return new Steps(
                config,
                draft,
                facts,
                earlier,
                confirmed,
                inSnowflake,
                TargetSteps.plan(clickhouse, draft, earlier == null ? Phase.BACKFILL : earlier.phase(), unfit));
    }

    /** Kafka makes the table's topics while the next tables are examined. */
    private Admitted admit(Steps steps) {
        Table table = steps.table();
        // What is found on a table that is under way is recorded even if it is refused, so that its gate closes.
        PolicyAuditor auditor = context.policyAuditor(table);
        PolicyAudit audit = steps.earlier() == null ? auditor.examine(snowflake()) : auditor.renew(snowflake());
        refuseIfAny(table, auditor.problems(audit));
        // Columns that are already on their way are left to `check` and `cutover`.
        refuseIfAny(
                table,
                JsonFidelity.problems(
                        snowflake(), table, steps.config(), steps.draft().addedColumns()));

        String reading = prepareSource(steps);
        if (!hasSharedTopics) {
            topics.create(TopicPlan.shared(context.config()));
            hasSharedTopics = true;
        }
        topics.request(TopicPlan.neededAtOnce(context.config(), table));
        return new Admitted(steps, audit, reading);
    }

    private String apply(Admitted admitted) {
        Steps steps = admitted.steps;
        Table table = steps.table();
        TableControl earlier = steps.earlier();

        if (steps.clickhouse().renames()) {
            context.requireNoLoad(table);
        }
        // A target that is made again lacks rows. The request comes first, since after a crash nothing would show
        // that it is still owed.
        if (earlier != null && steps.clickhouse().makesTable()) {
            context.controlLog().requestRepair(table.target());
        }
        Map<String, String> topicIds = topics.create(TopicPlan.neededAtOnce(context.config(), table));
        boolean changed = earlier == null
                || !earlier.table().equals(table)
                || !Objects.equals(earlier.defined().feed(), steps.draft().feed());
        // The registry comes first, since the sink waits from the ALTER until the definition follows.
        Defined defined = earlier == null
                ? Registration.first(context, steps.draft(), topicIds)
                : Registration.next(context, earlier, steps.draft(), Cause.ALTERED);
        if (earlier == null) {
            context.migration().progress(table).post(PolicyAudit.ENTRY, admitted.audit);
        }
        Supplier<String> define = () -> {
            String view = steps.clickhouse().apply();
            String feed = new FeedSetup(context, steps.draft(), earlier).apply();
            if (changed) {
                context.controlLog().redefine(defined);
            }
            return feed + view;
        };
        String remarks = steps.clickhouse().renames() ? withSinkPaused(table, define) : define.get();
        return table + " → " + requireNonNullElse(table.view(), table.target())
                + (changed || steps.clickhouse().all().findAny().isPresent() ? " is set up." : " was set up already.")
                + (table.hasKey() || table.writers() != Writers.KAFKA
                        ? ""
                        : " It has no key, so each write of a producer adds a row.")
                + admitted.reading + remarks;
    }

    /** An insert that is under way while ClickHouse renames a column loses that column's values. */
    private String withSinkPaused(Table table, Supplier<String> work) {
        try (RolePause pause = new RolePause(context, table)) {
            try {
                pause.keepAlive(0, () -> 0, progress -> {});
                pause.pauseSink(context.whileWorking(Duration.ofMinutes(5)));
                return work.get();
            } finally {
                pause.enter(RebuildProgress.Stage.OVER, null);
            }
        }
    }

    /** Returns a sentence if Snowflake will not list the changes. A view does without them. */
    private String prepareSource(Steps steps) {
        try {
            steps.snowflake().forEach(snowflake()::execute);
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            if (steps.facts().kind() != SourceFacts.Kind.VIEW) {
                throw e;
            }
        }
        SourceFacts.Tracking tracking = steps.snowflake().isEmpty()
                ? steps.facts().tracking()
                : new Catalog(snowflake(), steps.table().source()).facts().tracking();
        return tracking == SourceFacts.Tracking.CHANGES
                ? ""
                : " Snowflake cannot list its changes, so all of it is compared every "
                        + Formats.duration(
                                context.config().interval(steps.table().target()))
                        + (tracking == SourceFacts.Tracking.TOKEN ? " if it has changed" : "")
                        + ". That is its `interval`.";
    }

    @Override
    public void close() {
        Optional.ofNullable(session).ifPresent(Snowflake::close);
        clickhouse.close();
    }
}
