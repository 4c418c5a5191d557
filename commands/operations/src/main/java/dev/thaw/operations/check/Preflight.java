package dev.thaw.operations.check;

import static dev.thaw.model.Hazard.unless;
import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.clickhouse.schema.ClickHouseGrants;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.clickhouse.schema.TargetChangedException;
import dev.thaw.clickhouse.schema.TargetSchema;
import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.Values;
import dev.thaw.operations.Context;
import dev.thaw.operations.init.Definitions;
import dev.thaw.operations.init.FeedSetup;
import dev.thaw.operations.init.JsonFidelity;
import dev.thaw.operations.init.Setup;
import dev.thaw.operations.rebuild.SkippedValues;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicSpec;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.reconcile.hazard.ViewAuditor;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Profile;
import dev.thaw.snowflake.Profile.ColumnProfile;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SnowflakeGrants;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceProbes;
import dev.thaw.snowflake.SourceTable;
import dev.thaw.snowflake.SourceWriter;
import dev.thaw.snowflake.Uniqueness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code check}: tests connections, rights, settings and data. It changes nothing. */
public final class Preflight {
    private static final int SHOWN_KEYS = 5;

    private final Context context;
    private final Checklist list = new Checklist();

    private Preflight(Context context) {
        this.context = context;
    }

    public static Checklist run(Context context, List<TableConfig> tables) {
        Preflight preflight = new Preflight(context);
        preflight.services(tables);
        return preflight.list;
    }

    private void services(List<TableConfig> tables) {

        Optional<Map<TargetName, TableControl>> known =
                list.obtain("Kafka", "connection", () -> context.controlLog().tables(Duration.ZERO));
        known.ifPresent(connected -> list.check(
                "Kafka",
                "shared topics' retention and replication",
                () -> durability(TopicSpec.shared(context.name()))));
        known.filter(all -> !all.isEmpty())
                .ifPresent(all -> list.check(
                        "Kafka",
                        "no transaction hangs",
                        () -> new HangingTransactions(context.kafka(), context.name()).find(TopicReader.STALL)));
        list.check("Schema registry", "connection", () -> {
            context.registry().ping();
            return List.of();
        });
        try (ClickHouse clickhouse = list.obtain("ClickHouse", "connection", () -> context.clickhouse("check"))
                        .orElse(null);
                Snowflake snowflake = list.obtain("Snowflake", "connection", () -> context.snowflake("check"))
                        .orElse(null)) {
            if (snowflake == null || clickhouse == null) {
                return;
            }
            HistoryChecks history =
                    new HistoryChecks(list, snowflake, context.config().settle());
            warehouses(list, snowflake, clickhouse);
            for (TableConfig config : tables) {
                TableControl earlier =
                        known.map(all -> all.get(config.target())).orElse(null);
                if (earlier != null && earlier.phase() == Phase.COMPLETE) {
                    completed(earlier, clickhouse);
                    continue;
                } else if (earlier != null && earlier.isCleaned()) {
                    continue;
                }
                list.obtain(config.source().toString(), "columns and types", () -> {
                            Optional.ofNullable(earlier)
                                    .filter(control -> control.authority().underWay())
                                    .ifPresent(control -> context.skipGuard(snowflake, control)
                                            .require());
                            return new Definitions(context.config(), snowflake, clickhouse, context.progress())
                                    .define(config, earlier == null ? null : earlier.table());
                        })
                        .ifPresent(draft -> {
                            history.run(
                                    draft.table(), earlier, () -> source(draft.table(), config, snowflake, earlier));
                            if (config.stage() != null && (earlier == null || earlier.phase() == Phase.BACKFILL)) {
                                list.check(config.source().toString(), "the stage", () -> {
                                    Setup.requireUsableStage(context, snowflake, config);
                                    return List.of();
                                });
                            }
                            shape(draft.table(), clickhouse, earlier);
                            access(draft.table(), clickhouse, earlier);
                            known.ifPresent(connected -> topics(draft, earlier));
                        });
            }
        }
    }

    /** Snowflake has no part in it any more, and once it is released the target is the user's to change. */
    private void completed(TableControl control, ClickHouse clickhouse) {
        if (control.isReleased()) {
            return;
        }
        list.check(control.table().toString(), "target table", () -> {
            try {
                new TargetTable(clickhouse, control.table()).requireAsDefined();
                return List.of();
            } catch (TargetChangedException e) {
                throw e.afterTheEnd();
            }
        });
        access(control.table(), clickhouse, control);
    }

    /** What needs no table. */
    static void warehouses(Checklist list, Snowflake snowflake, ClickHouse clickhouse) {
        list.check("Snowflake", "a result from cloud storage", new SourceProbes(snowflake)::largeResult);
        Supplier<AwkwardValues> values = () -> new AwkwardValues(TargetSchema.showsAllYears(clickhouse));
        list.check("Snowflake", "awkward values", () -> values.get().misread(snowflake));
        list.check(
                "Both warehouses",
                "fingerprints of awkward values",
                () -> values.get().disagreements(snowflake, clickhouse));
    }

    private void source(Table table, TableConfig config, Snowflake snowflake, @Nullable TableControl earlier) {
        String subject = table.toString();
        Catalog catalog = new Catalog(snowflake, table.source());
        list.check(subject, "masking and row access policies", () -> {
            PolicyAuditor auditor = context.policyAuditor(table);
            PolicyAudit audit = earlier != null ? auditor.examineAgain(snowflake) : auditor.examine(snowflake);
            List<Hazard> found = new ArrayList<>();
            for (PolicyAudit.Policy policy : audit.unexempted(auditor.rules(), table)) {
                found.add(new Hazard(
                        policy.problem(), catalog.detachStatement(policy).orElse(null)));
            }
            audit.doubt(auditor.rules(), table).map(Hazard::new).ifPresent(found::add);
            return found;
        });
        if (table.hasKey()) {
            list.check(subject, "unique keys", () -> {
                List<SourceTable.BadKey> bad = new SourceTable(snowflake, table).badKeys(null, SHOWN_KEYS);
                return unless(
                        bad.isEmpty(),
                        "Each row needs a key of its own: " + SourceTable.BadKey.describe(bad)
                                + ". Mend the rows that this lists, or choose another `key` or none.",
                        Uniqueness.badKeysQuery(table));
            });
        }
        list.check(
                subject,
                "values fit their types",
                () -> Profile.of(snowflake, table.source(), table.sourceColumns()).columns().stream()
                        .flatMap(profile -> misfit(table, profile).stream())
                        .toList());
        list.check(
                subject,
                "JSON holds the values exactly",
                () -> JsonFidelity.problems(snowflake, table, config).stream()
                        .map(Hazard::new)
                        .toList());
        if (table.writers() == Writers.KAFKA) {
            list.check(subject, "rights in Snowflake", () -> writable(table, snowflake, earlier));
        }
    }

    private static Optional<Hazard> misfit(Table table, ColumnProfile profile) {
        Column column = profile.column();
        boolean nulls = profile.nulls() > 0
                && !column.acceptsNull()
                && !table.keyColumns().contains(column);
        if (!nulls && profile.fits(column.targetType())) {
            return Optional.empty();
        }
        String values = nulls
                ? Formats.count(profile.nulls(), "NULL")
                : "values from " + Values.text(requireNonNull(profile.min())) + " to "
                        + Values.text(requireNonNull(profile.max()));
        String advice = nulls && table.identityColumns().contains(column)
                ? "Take it out of `orderBy`."
                : "Remove or widen its `type` under `columns`.";
        return Optional.of(new Hazard("Column " + column.sourceName() + " has " + values + ", which "
                + column.targetType() + " cannot hold exactly. " + advice));
    }

    private List<Hazard> writable(Table table, Snowflake snowflake, @Nullable TableControl earlier) {
        try {
            PositionTable positions = earlier != null ? new PositionTable(snowflake, context.name(), table) : null;
            new SourceWriter(snowflake, table, positions).rehearse();
            return List.of();
        } catch (SnowflakeException e) {
            List<String> grants = SnowflakeGrants.statements(
                    context.environment(), context.name(), Map.of(table, SourceFacts.Kind.TABLE));
            return List.of(new Hazard(e.getMessage(), String.join("; ", grants)));
        }
    }

    private void access(Table table, ClickHouse clickhouse, @Nullable TableControl earlier) {
        if (earlier != null && !table.skipped().isEmpty()) {
            list.check(
                    table.toString(),
                    "old values of skipped columns",
                    () -> new SkippedValues(context, earlier).inOldTables(clickhouse));
        }
        list.check(
                table.toString(),
                "materialized views",
                () -> earlier == null
                        ? DependentViews.of(clickhouse, table).hazards()
                        : new ViewAuditor(context.clock())
                                .hazards(clickhouse, table, context.migration().progress(table)));
        list.check(
                table.toString(),
                "rights in ClickHouse",
                () -> ClickHouseGrants.missing(clickhouse, context.environment(), table).stream()
                        .map(grant -> new Hazard("The user lacks a right.", grant))
                        .toList());
    }

    /** {@code init} makes a new target, and alters one that is still as it was defined. */
    private void shape(Table table, ClickHouse clickhouse, @Nullable TableControl earlier) {
        list.check(table.toString(), "target table", () -> {
            TargetSchema schema = new TargetSchema(clickhouse, table);
            schema.requirePartitionByIdentity();
            boolean exists = schema.exists();
            List<String> differences = exists ? schema.differences() : List.of("it does not exist");
            String problem = table.target() + " cannot be written as it is: " + String.join("; ", differences) + ".";
            if (!differences.isEmpty()
                    && (earlier == null
                            ? !exists
                            : new TargetSchema(clickhouse, earlier.table())
                                    .differences()
                                    .isEmpty())) {
                throw new Checklist.ToDo(new Hazard(problem, "thaw init"));
            }
            return unless(
                    differences.isEmpty(),
                    problem,
                    exists && table.sharding() == null ? "thaw init --adopt" : "thaw init");
        });
    }

    private void topics(Definitions.Draft draft, @Nullable TableControl earlier) {
        Table table = draft.table();
        if (draft.feed() != null) {
            list.check(table.toString(), "the topic that feeds it", () -> {
                new FeedSetup(context, draft, earlier).requireUsable();
                return List.of();
            });
        }
        list.check(table.toString(), "topics' retention and replication", () -> {
            Optional.ofNullable(earlier).ifPresent(context.migration()::requireSameTopics);
            boolean ended = earlier != null && earlier.phase().isOver();
            return ended ? List.of() : durability(TopicSpec.of(context.topics(table), table));
        });
    }

    private List<Hazard> durability(List<TopicSpec> topics) {
        return new Durability(context.kafka(), topics).hazards();
    }
}
