package dev.thaw.monitor.view;

import static java.util.stream.Collectors.toSet;

import dev.thaw.model.Intervals;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.runtime.config.Config;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link Snapshot} of every table up to date. All of it comes from Kafka, so it is the same on each instance,
 * and no request ever waits for Kafka.
 */
public final class StatusFeed implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusFeed.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(4);
    private static final int TABLES_PER_SECOND = 32;

    /** How long a round waits for a slow table. Two rounds and a pause must fit into {@link Snapshot#STALE}. */
    private static final Duration SLOW_TABLE = Duration.ofSeconds(3);

    /** Reading a table is mostly waiting for Kafka, and one after another, many tables would always be stale. */
    private static final int READERS = 8;

    private final Migration migration;
    private final GateLimits limits;
    private final List<TableWatcher> watchers;
    private final Supplier<Set<Table>> probed;
    private final Thread thread = new Thread(this::run, "status feed");
    private final ExecutorService readers = Executors.newFixedThreadPool(READERS);
    private volatile Reading latest;
    private volatile boolean stopping;

    private record Reading(
            Instant startedAt,
            List<TableView> tables,
            @Nullable String problem) {}

    /**
     * @param tables as the config names them, whether or not they are set up
     * @param ownRoles those that this process plays
     * @param probed the tables that this instance is at work on
     */
    public StatusFeed(
            Migration migration,
            List<TableConfig> tables,
            Config config,
            Set<RoleName> ownRoles,
            Supplier<Set<Table>> probed) {
        this.migration = migration;
        this.limits = config.gate();
        this.watchers = tables.stream()
                .map(table -> new TableWatcher(
                        migration, config.gate(table.target()), table.source(), table.target(), ownRoles))
                .toList();
        this.probed = probed;
        this.latest = new Reading(migration.clock().instant(), List.of(), null);
        thread.setDaemon(true);
        thread.start();
    }

    public Snapshot snapshot() {
        Reading reading = latest;
        return Snapshot.of(
                migration.name(),
                limits,
                reading.tables,
                Duration.between(reading.startedAt, migration.clock().instant()),
                reading.problem);
    }

    private void run() {
        while (!stopping) {
            latest = read(latest);
            Waiting.until(pause(), () -> stopping);
        }
    }

    private Duration pause() {
        return Intervals.atRate(watchers.size(), TABLES_PER_SECOND, PAUSE, LONGEST_PAUSE);
    }

    private Reading read(Reading before) {
        Instant start = migration.clock().instant();
        try {
            // If this fails, the fault is Kafka's and not a table's.
            migration.controlLog().tables(Duration.ZERO);
            Set<TargetName> leased = probed.get().stream().map(Table::target).collect(toSet());
            Survey survey = migration.survey(pause().dividedBy(2));
            watchers.forEach(table -> table.refresh(readers, survey, leased));
            // The first round opens every table's clients, which takes longer.
            Waiting.until(
                    before.tables.isEmpty() ? Snapshot.STALE : SLOW_TABLE,
                    () -> stopping || watchers.stream().allMatch(TableWatcher::isIdle));
            Instant end = migration.clock().instant();
            return new Reading(
                    start, watchers.stream().map(table -> table.view(end)).toList(), null);
        } catch (RuntimeException e) {
            LOG.debug("The status cannot be read", e);
            return new Reading(
                    before.startedAt, before.tables, Failures.explainInRole(e).getMessage());
        }
    }

    @Override
    public void close() {
        stopping = true;
        Waiting.until(PAUSE.multipliedBy(2), () -> !thread.isAlive());
        readers.shutdownNow();
    }
}
