package dev.thaw.cutover;

import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Config;
import dev.thaw.core.config.Environment;
import dev.thaw.core.config.TableConfig;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.core.state.Board;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.snowflake.Snowflake;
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
public record Context(Config config, Environment environment, Migration migration, Consumer<String> progress)
        implements AutoCloseable {
    /** Long enough for a process that is just starting to show itself. */
    private static final Duration TROUBLE = Duration.ofSeconds(20);

    private static final Duration HURRY = Duration.ofSeconds(10);

    public static Context open(Config config, Environment environment, Consumer<String> progress) {
        return new Context(config, environment, new Migration(config.name(), environment, config.kafka()), progress);
    }

    public Snowflake snowflake(String command) {
        return new Snowflake(environment, config.name() + ":" + command);
    }

    public ClickHouse clickhouse(String command) {
        ClickHouse server = new ClickHouse(environment, config.name() + ":" + command);
        server.now();
        return server;
    }

    public TableControl control(Table table) {
        return migration.control(table.target());
    }

    /** The definitions that {@code init} stored for the tables that the user named, or for all. */
    public List<Table> tables(List<String> names) {
        return config.select(names).stream().map(this::table).toList();
    }

    private Table table(TableConfig wanted) {
        return migration.control(wanted.target()).requireSource(wanted.source()).table();
    }

    /** Like {@link #tables}, with a failure of its own for each table that is not set up. */
    public TableResults<Table> eachTable(List<String> names) {
        List<TableConfig> wanted = config.select(names);
        // If Kafka is down, that is one failure and not one for each table.
        migration.controlLog().tables(Duration.ZERO);
        return TableResults.of(wanted, TableConfig::source, this::table);
    }

    /** Unless tables are named, leaves out those whose migration has ended, if any other is left. */
    public TableResults<Table> eachTableUnderWay(List<String> names) {
        TableResults<Table> all = eachTable(names);
        return names.isEmpty()
                ? all.preferring(table -> Authority.of(control(table)).underWay())
                : all;
    }

    public Evidence evidence(Table table) {
        return Evidence.gather(migration, table.target());
    }

    public TableStatus status(Table table) {
        return TableStatus.of(evidence(table), config.gate());
    }

    /** Watches a table, with checkpoints coming fast, and returns the last evidence whether or not it was enough. */
    Evidence watch(Table table, Wait wait, Predicate<Evidence> enough) {
        Instant workingAt = Instant.now();
        Instant hurriedAt = Instant.MIN;
        while (true) {
            Instant now = Instant.now();
            try {
                Evidence evidence = evidence(table);
                workingAt =
                        wait.outlastsTrouble() || evidence.blockingTroubles().isEmpty() ? now : workingAt;
                if (enough.test(evidence)
                        || evidence.fault().isPresent()
                        || now.isAfter(wait.deadline())
                        || now.isAfter(workingAt.plus(TROUBLE))) {
                    return evidence;
                }
                if (now.isAfter(hurriedAt.plus(HURRY.dividedBy(2)))) {
                    migration.post(table, Board.HURRY, now.plus(HURRY));
                    hurriedAt = now;
                }
            } catch (RetriableException e) {
                if (!wait.outlastsTrouble() || now.isAfter(wait.deadline())) {
                    throw e;
                }
            }
            Waiting.sleep(Duration.ofMillis(100));
        }
    }

    /** @param what completes "Gave up waiting for" */
    Evidence await(Table table, Wait wait, String what, Predicate<Evidence> enough) {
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
    }
}
