package dev.thaw.operations.check;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.clickhouse.schema.ScratchTarget;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.cutover.Cutover;
import dev.thaw.operations.cutover.Rollback;
import dev.thaw.operations.init.Setup;
import dev.thaw.operations.init.UnfitTarget;
import dev.thaw.operations.run.Roles;
import dev.thaw.operations.verify.Verification;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.snowflake.AccountProbes;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.ScratchObjects;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** {@code check --rehearse}: tries what Thaw assumes of the services, moves a scratch table through them, and removes it. */
public final class Rehearsal {
    private static final Duration STEP_LIMIT = Duration.ofMinutes(3);
    private static final int WRITES = 20;

    private final ScratchMigration scratch;
    private final Context context;
    private final BooleanSupplier stopped;
    private final Checklist list = new Checklist();
    private final Map<String, String> versions = new LinkedHashMap<>();
    private Optional<Roles> roles = Optional.empty();

    /** @param versions of the services that answered */
    public record Report(Map<String, String> versions, Checklist checks) {}

    /** @param stopped once it is true, the rehearsal only cleans up. An interrupt ends the step that is under way */
    public Rehearsal(Context real, TableConfig beside, BooleanSupplier stopped) {
        this.scratch = new ScratchMigration(real, beside);
        this.context = scratch.context();
        this.stopped = stopped;
    }

    public Report run() {
        context.say("Rehearsing with " + scratch.table().source() + ", "
                + scratch.table().target() + " and the topics " + context.name() + ".*");
        try {
            connect();
            if (list.exitCode() == 0) {
                probe();
            }
            migrate();
        } finally {
            // On a thread that no signal interrupts.
            CompletableFuture.runAsync(this::cleanUp, Waiting.daemon("clean-up"))
                    .join();
        }
        if (stopped.getAsBoolean()) {
            list.check("Rehearsal", "running to its end", () -> List.of(new Hazard("It was stopped.")));
        }
        return new Report(versions, list);
    }

    private void connect() {
        act("Kafka", "connection", () -> versions.put("Kafka", kafkaVersion()));
        act("Schema registry", "connection", context.registry()::ping);
        act("ClickHouse", "connection", () -> {
            try (ClickHouse clickhouse = new ClickHouse(context.environment(), "rehearsal")) {
                versions.put(
                        "ClickHouse",
                        ServerVersion.of(clickhouse, context.progress()).text());
                new ScratchTarget(clickhouse, scratch.table().target(), null).requireDatabase();
            }
        });
        act("Snowflake", "connection", () -> {
            try (Snowflake snowflake = context.snowflake("rehearsal")) {
                versions.put("Snowflake", snowflake.version());
            }
        });
    }

    /** Kafka's protocol has no version of the broker, only the level of its metadata. */
    private String kafkaVersion() {
        var features = Waiting.result(context.kafka().admin().describeFeatures().featureMetadata())
                .finalizedFeatures();
        return Formats.count(Durability.brokers(context.kafka()).size(), "broker")
                + Optional.ofNullable(features.get("metadata.version"))
                        .map(level -> ", metadata level " + level.maxVersionLevel())
                        .orElse("");
    }

    private void probe() {
        try (Snowflake snowflake = context.snowflake("rehearsal");
                ClickHouse clickhouse = context.clickhouse("rehearsal")) {
            step(
                    "Snowflake",
                    "every type through a large array bind",
                    () -> SampleRows.fill(snowflake, scratch.table()));
            if (list.items().stream().anyMatch(item -> !item.ok())
                    && new Catalog(snowflake, scratch.table().source())
                            .findFacts()
                            .isEmpty()) {
                // Each probe would fail as this did, most likely for the right to create a table.
                return;
            }
            Preflight.warehouses(list, snowflake, clickhouse);
            AccountProbes probes = new AccountProbes(
                    new ScratchObjects(snowflake, scratch.table().source()), context.environment());
            step(
                    "Snowflake",
                    "repeatable reads beside a writer",
                    () -> probes.repeatableReads(context.config().settle()));
            step("Snowflake", "the net changes of a table", probes::changes);
            step("Snowflake", "DDL that changes a column's values", probes::ddl);
            step("Snowflake", "Time Travel and the change token of views", probes::views);
            step("Snowflake", "future grants on a replaced table", probes::futureGrants);
            step("Snowflake", "an idle table needs no warehouse", probes::idleWarehouse);
            step("Snowflake", "error codes", probes::errorCodes);
            step("Snowflake", "projection policies are listed", probes::projectionPolicies);
            step("Snowflake", "a date in a VARIANT", probes::inexactJson);
            Optional.ofNullable(scratch.table().stage())
                    .ifPresent(stage -> step(
                            "Snowflake",
                            "an unload to the stage",
                            () -> probes.unload(stage, scratch.folder() + "probe/")));
        }
    }

    /** Each step needs all before it, and a wrong assumption would only show here as a wait. */
    private void migrate() {
        next("init", () -> {
            try (Setup setup = new Setup(context)) {
                setup.applyEach(context.config().tables(), UnfitTarget.REFUSE).orElseThrow();
            }
        });
        next(scratch.table().stage() == null ? "backfill" : "backfill through the stage", () -> {
            roles = Optional.of(new Roles(context, EnumSet.allOf(RoleName.class), List.of(table())));
            // Joining a consumer group can take long on a managed cluster, and is no trouble yet.
            context.watch(table(), context.upTo(STEP_LIMIT), seen -> seen.isRunning(RoleName.BRIDGE));
            context.await(table(), limit(), "the backfill", seen -> seen.phase() == Phase.DUAL_WRITE);
            verify(SampleRows.COUNT);
            long shipped = context.evidence(table()).bridge().shippedRows();
            if (scratch.table().stage() != null && shipped > 0) {
                throw ThawException.refused(
                        "ClickHouse did not take " + Formats.count(shipped, "row")
                                + " as Snowflake unloaded them, and a repair sent them through Kafka. Remove `stage`, and please report it.");
            }
        });
        next("writes from a producer, and in Snowflake", () -> {
            produce(SampleRows.COUNT);
            try (Snowflake snowflake = context.snowflake("rehearsal")) {
                new ScratchObjects(snowflake, table().source()).deleteBelow(ScratchMigration.KEY, WRITES);
            }
            verify(SampleRows.COUNT - 1);
        });
        next("cutover", () -> {
            new Cutover(context, TableResults.of(List.of(table())), STEP_LIMIT, null)
                    .run()
                    .orElseThrow();
            produce(SampleRows.COUNT + WRITES);
            verify(SampleRows.COUNT + WRITES - 2);
        });
        next("rollback", () -> {
            new Rollback(context, this::limit, null)
                    .run(TableResults.of(List.of(table())))
                    .orElseThrow();
            verify(SampleRows.COUNT + WRITES - 2);
        });
    }

    /** Adds rows, gives the first of them other values, and deletes the second. */
    private void produce(long firstId) {
        try (TableProducer producer = TableProducer.open(
                context.name(),
                table().target().toString(),
                context.environment(),
                context.config().kafka())) {
            Map<String, @Nullable Object> changed = SampleRows.row(firstId + 1);
            changed.put(ScratchMigration.KEY, firstId);
            List<Future<?>> sent = new ArrayList<>();
            LongStream.range(firstId, firstId + WRITES).forEach(id -> sent.add(producer.upsert(SampleRows.row(id))));
            sent.add(producer.upsert(changed));
            sent.add(producer.delete(SampleRows.row(firstId + 1)));
            sent.forEach(Waiting::result);
        }
    }

    private void verify(long rows) {
        Verification found = Verification.of(context, table(), limit());
        if (!found.equal()) {
            throw ThawException.refused(found.summary()
                    + found.differences().stream()
                            .limit(3)
                            .map(row -> " " + row)
                            .collect(joining()));
        } else if (found.rows() != rows) {
            throw ThawException.refused("Both warehouses have " + Formats.count(found.rows(), "row")
                    + ", and should have " + Formats.number(rows) + ".");
        }
    }

    private Table table() {
        return context.table(scratch.table());
    }

    private WaitLimit limit() {
        return context.whileWorking(STEP_LIMIT);
    }

    private void next(String name, Runnable work) {
        if (list.exitCode() == 0) {
            act("Migration", name, work);
        }
    }

    private void act(String subject, String name, Runnable work) {
        step(subject, name, () -> {
            work.run();
            return List.of();
        });
    }

    private void step(String subject, String name, Supplier<List<Hazard>> work) {
        if (!stopped.getAsBoolean()) {
            context.say(subject + ": " + name);
            list.check(subject, name, work);
        }
    }

    private void cleanUp() {
        context.say("Removing what the rehearsal has made.");
        try {
            roles.ifPresent(Roles::close);
        } finally {
            scratch.remove(list);
        }
    }
}
