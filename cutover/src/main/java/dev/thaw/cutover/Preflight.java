package dev.thaw.cutover;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Migration;
import dev.thaw.core.Words;
import dev.thaw.core.config.TableConfig;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Hazard;
import dev.thaw.core.kafka.Durability;
import dev.thaw.core.kafka.TopicSpec;
import dev.thaw.core.state.PolicyAudit;
import dev.thaw.core.table.Column;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.TargetName;
import dev.thaw.core.table.Values;
import dev.thaw.core.table.Writers;
import dev.thaw.cutover.Checklist.Failure;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.ClickHouseGrants;
import dev.thaw.warehouse.clickhouse.DependentViews;
import dev.thaw.warehouse.clickhouse.TargetSchema;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.PolicyAuditor;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Profile;
import dev.thaw.warehouse.snowflake.Profile.ColumnProfile;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import dev.thaw.warehouse.snowflake.SnowflakeGrants;
import dev.thaw.warehouse.snowflake.SourceTable;
import dev.thaw.warehouse.snowflake.SourceWriter;
import dev.thaw.warehouse.snowflake.Uniqueness;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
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
        Migration migration = context.migration();
        Optional<Map<TargetName, TableControl>> known =
                list.obtain("Kafka", "connection", () -> migration.controlLog().tables(Duration.ZERO));
        known.ifPresent(connected -> list.check(
                "Kafka",
                "shared topics' retention and replication",
                () -> durability(TopicSpec.shared(migration.name()))));
        list.check("Schema registry", "connection", () -> {
            migration.registry().ping();
            return List.of();
        });
        try (ClickHouse clickhouse = list.obtain("ClickHouse", "connection", () -> context.clickhouse("check"))
                        .orElse(null);
                Snowflake snowflake = list.obtain("Snowflake", "connection", () -> context.snowflake("check"))
                        .orElse(null)) {
            if (snowflake == null || clickhouse == null) {
                return;
            }
            list.check(
                    "Both warehouses",
                    "fingerprints of awkward values",
                    () -> new AwkwardValues()
                            .disagreements(snowflake, clickhouse).stream()
                                    .map(value -> new Failure(
                                            "They hash " + value
                                                    + " differently. Verdicts stay right, but such rows are fetched at each comparison. This is Thaw's to mend: please report it.",
                                            null))
                                    .toList());
            for (TableConfig config : tables) {
                TableControl earlier =
                        known.map(all -> all.get(config.target())).orElse(null);
                list.obtain(
                                config.source().toString(),
                                "columns and types",
                                () -> new Definitions(context, snowflake, clickhouse)
                                        .define(config, earlier == null ? null : earlier.table()))
                        .ifPresent(table -> {
                            source(table, config, snowflake, earlier != null);
                            target(table, clickhouse, earlier);
                            known.ifPresent(connected ->
                                    list.check(table.toString(), "topics' retention and replication", () -> {
                                        Optional.ofNullable(earlier).ifPresent(migration::requireSameTopics);
                                        return earlier != null
                                                        && earlier.phase().isOver()
                                                ? List.of()
                                                : durability(TopicSpec.of(migration.topics(table), table));
                                    }));
                        });
            }
        }
    }

    private void source(Table table, TableConfig config, Snowflake snowflake, boolean initialised) {
        String subject = table.toString();
        Catalog catalog = new Catalog(snowflake, table.source());
        list.check(
                subject,
                "change tracking",
                () -> unless(
                        catalog.facts().changeTracking(),
                        "It is off. `thaw init` turns it on if its role owns the table.",
                        catalog.trackChangesStatement()));
        list.check(
                subject,
                "Time Travel",
                () -> unless(
                        catalog.facts().retentionDays() > 0,
                        "The table keeps no history, which checkpoints need.",
                        catalog.keepHistoryStatement()));
        list.check(subject, "masking and row access policies", () -> {
            PolicyAuditor auditor = new PolicyAuditor(context.migration(), context.config(), table);
            PolicyAudit audit = initialised ? auditor.examineAgain(snowflake) : auditor.examine(snowflake);
            return Stream.concat(
                            audit.unexempted(context.config(), table).stream()
                                    .map(policy -> new Failure(
                                            policy.problem(),
                                            catalog.detachStatement(policy).orElse(null))),
                            audit.doubt(context.config(), table).map(doubt -> new Failure(doubt, null)).stream())
                    .toList();
        });
        list.check(subject, "unique keys", () -> {
            List<SourceTable.BadKey> bad = new SourceTable(snowflake, table).badKeys(null, SHOWN_KEYS);
            return unless(
                    bad.isEmpty(),
                    "Each row needs a key of its own: " + SourceTable.BadKey.describe(bad)
                            + ". Mend the rows that this lists, or choose another `key`.",
                    Uniqueness.badKeysQuery(table));
        });
        list.check(
                subject,
                "values fit their types",
                () -> Profile.of(snowflake, table.source(), table.columns()).columns().stream()
                        .flatMap(profile -> misfit(table, profile).stream())
                        .toList());
        list.check(
                subject,
                "JSON holds the values exactly",
                () -> JsonFidelity.problems(snowflake, table, config).stream()
                        .map(problem -> new Failure(problem, null))
                        .toList());
        if (table.writers() == Writers.KAFKA) {
            list.check(subject, "rights in Snowflake", () -> writable(table, snowflake, initialised));
        }
    }

    private static Optional<Failure> misfit(Table table, ColumnProfile profile) {
        Column column = profile.column();
        boolean nulls = profile.nulls() > 0
                && !column.acceptsNull()
                && !table.keyColumns().contains(column);
        if (!nulls && profile.fits(column.targetType())) {
            return Optional.empty();
        }
        String values = nulls
                ? Words.count(profile.nulls(), "NULL")
                : "values from " + Values.text(requireNonNull(profile.min())) + " to "
                        + Values.text(requireNonNull(profile.max()));
        return Optional.of(new Failure(
                "Column " + column.sourceName() + " has " + values + ", which " + column.targetType()
                        + " cannot hold exactly. "
                        + (nulls && table.identityColumns().contains(column)
                                ? "Take it out of `orderBy`."
                                : "Remove or widen its `type` under `columns`."),
                null));
    }

    private List<Failure> writable(Table table, Snowflake snowflake, boolean initialised) {
        try {
            new SourceWriter(snowflake, table)
                    .rehearse(
                            initialised
                                    ? new PositionTable(
                                            snowflake, context.config().name(), table)
                                    : null);
            return List.of();
        } catch (SnowflakeException e) {
            return List.of(new Failure(
                    e.getMessage(),
                    String.join(
                            "; ",
                            SnowflakeGrants.statements(
                                    context.environment(), context.config().name(), List.of(table)))));
        }
    }

    private void target(Table table, ClickHouse clickhouse, @Nullable TableControl earlier) {
        TargetSchema schema = new TargetSchema(clickhouse, table);
        list.check(table.toString(), "target table", () -> {
            schema.requirePartitionByIdentity();
            List<String> differences = schema.exists() ? schema.differences() : List.of();
            boolean onlyAdded = earlier != null
                    && new TargetSchema(clickhouse, earlier.table())
                            .differences()
                            .isEmpty();
            return unless(
                    differences.isEmpty(),
                    table.target() + " cannot be written as it is: " + String.join("; ", differences) + ".",
                    onlyAdded ? "thaw init" : "thaw init --adopt");
        });
        list.check(
                table.toString(),
                "materialized views",
                () -> failures(new DependentViews(clickhouse, table).hazards()));
        list.check(
                table.toString(),
                "rights in ClickHouse",
                () -> ClickHouseGrants.missing(clickhouse, context.environment(), table).stream()
                        .map(grant -> new Failure("The user lacks a right.", grant))
                        .toList());
    }

    private List<Failure> durability(List<TopicSpec> topics) {
        return failures(new Durability(context.migration().kafka(), topics).hazards());
    }

    private static List<Failure> failures(List<Hazard> hazards) {
        return hazards.stream()
                .map(hazard -> new Failure(hazard.problem(), hazard.fix()))
                .toList();
    }

    private static List<Failure> unless(boolean well, String problem, String fix) {
        return well ? List.of() : List.of(new Failure(problem, fix));
    }
}
