package dev.thaw.operations;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.log.ControlLog;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RebuildProgress;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.protocol.progress.SplitProgress;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.SkipGuard;
import dev.thaw.snowflake.Snowflake;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.RetriableException;

/**
 * What every operator's command works with.
 *
 * @param progress takes lines that say what is going on
 */
public record Context(
        Path configFile,
        Config config,
        Environment environment,
        KafkaClients kafka,
        SchemaRegistry registry,
        Migration migration,
        Consumer<String> progress)
        implements AutoCloseable {
    /** Long enough for a process that is just starting to show itself. */
    private static final Duration TROUBLE = Duration.ofSeconds(20);

    public static Context open(Path configFile, Environment environment, Consumer<String> progress) {
        return open(configFile, environment, Duration.ZERO, progress);
    }

    /** @param wait how long the user has asked a command to wait, which holds for Kafka's answers too */
    public static Context open(Path configFile, Environment environment, Duration wait, Consumer<String> progress) {
        return open(configFile, Config.read(configFile, environment), environment, wait, progress);
    }

    public static Context open(Path configFile, Config config, Environment environment, Consumer<String> progress) {
        return open(configFile, config, environment, Duration.ZERO, progress);
    }

    private static Context open(
            Path configFile, Config config, Environment environment, Duration wait, Consumer<String> progress) {
        Clock clock = Clock.systemUTC();
        SchemaRegistry registry = new SchemaRegistry(environment);
        KafkaClients kafka = new KafkaClients(environment, config.kafka(), clock, wait);
        Migration migration = new Migration(config.name(), kafka, registry, clock, Waiting::sleep);
        return new Context(configFile, config, environment, kafka, registry, migration, progress);
    }

    /** Where the config is: hooks run there, and the record of the migration is written there. */
    public Path directory() {
        return requireNonNull(configFile.toAbsolutePath().getParent());
    }

    public String name() {
        return config.name();
    }

    public ControlLog controlLog() {
        return migration.controlLog();
    }

    public Topics topics(Table table) {
        return migration.topics(table);
    }

    public void say(String line) {
        progress.accept(line);
    }

    public SkipGuard skipGuard(Snowflake snowflake, TableControl control) {
        return new SkipGuard(snowflake, control, migration.progress(control.table()));
    }

    public Gate gate(Evidence evidence) {
        return Gate.of(evidence, config.gate(evidence.table().target()));
    }

    /** As long as the user asked for, whatever happens meanwhile. */
    public WaitLimit upTo(Duration limit) {
        return new WaitLimit(clock().instant().plus(limit), true);
    }

    /** Ends early once a role has been in trouble for a while, so that one broken table holds no other up for long. */
    public WaitLimit whileWorking(Duration limit) {
        return new WaitLimit(clock().instant().plus(limit), false);
    }

    public Clock clock() {
        return migration.clock();
    }

    public PolicyAuditor policyAuditor(Table table) {
        return new PolicyAuditor(migration.progress(table), config.policyRules(table), table);
    }

    public Snowflake snowflake(String command) {
        return new Snowflake(environment, config.name() + ":" + command);
    }

    public ClickHouse clickhouse(String command) {
        ClickHouse server = new ClickHouse(environment, config.name() + ":" + command);
        try {
            ServerVersion.of(server, progress);
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    public TableControl control(Table table) {
        return migration.controlLog().current(table.target());
    }

    /** The definitions that {@code init} stored for the tables that the user named, or for all. */
    public List<Table> tables(List<String> names) {
        return config.select(names).stream().map(this::table).toList();
    }

    public Table table(TableConfig wanted) {
        return controlLog()
                .current(wanted.target())
                .requireSource(wanted.source())
                .table();
    }

    /** Like {@link #tables}, with a failure of its own for each table that is not set up. */
    public TableResults<Table> eachTable(List<String> names) {
        List<TableConfig> wanted = config.select(names);
        // If Kafka is down, that is one failure and not one for each table.
        migration.controlLog().tables(Duration.ZERO);
        TableResults<Table> all = TableResults.of(wanted, TableConfig::source, this::table);
        return (names.isEmpty() ? all.preferring(table -> !isCleaned(table)) : all).then(table -> table, table -> {
            if (isCleaned(table)) {
                throw ThawException.refused(table + " has been cleaned up, so Thaw has nothing of it any more.");
            }
            return table;
        });
    }

    private boolean isCleaned(Table table) {
        return controlLog().recent(table.target()).isCleaned();
    }

    /** Unless tables are named, leaves out those whose migration has ended, if any other is left. */
    public TableResults<Table> eachTableUnderWay(List<String> names) {
        TableResults<Table> all = eachTable(names);
        return names.isEmpty()
                ? all.preferring(table -> control(table).authority().underWay())
                : all;
    }

    /** For whatever alters the target or the definition, since a rebuild is about to replace both. */
    public void requireNoRebuild(Table table) {
        migration.progress(table).getSettled(ProgressStore.REBUILD).ifPresent(rebuild -> {
            boolean abandoned = rebuild.isAbandoned(clock().instant());
            if (rebuild.exchange() != null && abandoned) {
                throw ThawException.refused(
                        "A rebuild of " + table + " stopped while it was switching tables. Run `thaw rebuild` again.");
            } else if (rebuild.stage() != RebuildProgress.Stage.OVER && !abandoned) {
                throw ThawException.refused(table + " is being rebuilt. Wait for that to end.");
            }
        });
    }

    /** For whatever renames a column of the target, since a split's insert was made for the names as they are. */
    public void requireNoLoad(Table table) {
        ProgressStore store = migration.progress(table);
        if (store.getSettled(SnapshotPlan.ENTRY)
                .filter(SnapshotPlan::occupiesTarget)
                .filter(plan ->
                        plan.splits() == 0 || !plan.progress(store).stream().allMatch(SplitProgress::finished))
                .isPresent()) {
            throw ThawException.refused("The snapshot of " + table
                    + " is being loaded. Keep `thaw run` going, and rename the column once that has ended.");
        }
    }

    public Evidence evidence(Table table) {
        return Evidence.gather(migration, table.target());
    }

    public TableStatus status(Table table) {
        return TableStatus.of(evidence(table), config.gate(table.target()));
    }

    /** Watches a table, with checkpoints coming fast, and returns the last evidence whether or not it was enough. */
    public Evidence watch(Table table, WaitLimit wait, Predicate<Evidence> enough) {
        Instant workingAt = clock().instant();
        ProgressStore store = migration.progress(table);
        boolean hurried = false;
        while (true) {
            Instant now = clock().instant();
            try {
                Evidence evidence = evidence(table);
                workingAt =
                        wait.outlastsTrouble() || evidence.blockingTroubles().isEmpty() ? now : workingAt;
                if (enough.test(evidence)
                        || evidence.fault().isPresent()
                        || now.isAfter(wait.deadline())
                        || now.isAfter(workingAt.plus(TROUBLE))) {
                    if (hurried) {
                        store.endHurry();
                    }
                    return evidence;
                }
                store.hurry();
                hurried = true;
            } catch (RetriableException e) {
                if (now.isAfter(wait.deadline()) || (!wait.outlastsTrouble() && now.isAfter(workingAt.plus(TROUBLE)))) {
                    throw e;
                }
            }
            Waiting.sleep(Duration.ofMillis(100));
        }
    }

    /** @param what completes "Gave up waiting for" */
    public Evidence await(Table table, WaitLimit wait, String what, Predicate<Evidence> enough) {
        Evidence evidence = watch(table, wait, enough);
        if (evidence.fault().isPresent()) {
            throw ThawException.refused(evidence.fault().get());
        }
        if (!enough.test(evidence)) {
            List<String> troubles = evidence.troubles();
            throw ThawException.unavailable(table + ": gave up waiting for " + what + ". "
                    + (troubles.isEmpty()
                            ? "Every role is working: give it longer with --wait."
                            : String.join(" ", troubles)));
        }
        return evidence;
    }

    @Override
    public void close() {
        migration.close();
        kafka.close();
    }
}
