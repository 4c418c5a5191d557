package dev.thaw.monitor.view;

import dev.thaw.core.Failures;
import dev.thaw.core.Migration;
import dev.thaw.core.ThawException;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Config.GateLimits;
import dev.thaw.core.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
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
    /** The age from which a reading is not to be acted on. */
    public static final Duration STALE = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(StatusFeed.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    /** Reading a table is mostly waiting for Kafka, and one after another, many tables would always be stale. */
    private static final int READERS = 16;

    private final String name;
    private final GateLimits limits;
    private final List<TableWatcher> watchers;
    private final Supplier<Set<Table>> probed;
    private final Thread thread = new Thread(this::run, "status feed");
    private final ExecutorService readers = Executors.newFixedThreadPool(READERS);
    private volatile Reading latest = new Reading(Instant.now(), List.of(), null);
    private volatile boolean stopping;

    private record Reading(
            Instant startedAt,
            List<TableView> tables,
            @Nullable String problem) {}

    /** @param probed the tables that this instance has the lease on */
    public StatusFeed(Migration migration, GateLimits limits, List<Table> tables, Supplier<Set<Table>> probed) {
        this.name = migration.name();
        this.limits = limits;
        this.watchers = tables.stream()
                .map(table -> new TableWatcher(migration, limits, table))
                .toList();
        this.probed = probed;
        thread.setDaemon(true);
        thread.start();
    }

    public Snapshot snapshot() {
        Reading reading = latest;
        Duration age = Duration.between(reading.startedAt, Instant.now());
        return new Snapshot(
                name,
                age.toMillis() / 1000.0,
                reading.tables.isEmpty() || reading.problem != null || age.compareTo(STALE) >= 0,
                reading.problem,
                limits.maxLag().toMillis() / 1000.0,
                reading.tables.isEmpty()
                        ? null
                        : Headline.of(
                                reading.tables.stream().map(TableView::status).toList()),
                reading.tables);
    }

    private void run() {
        while (!stopping) {
            latest = read(latest);
            Waiting.until(PAUSE, () -> stopping);
        }
    }

    private Reading read(Reading before) {
        Instant start = Instant.now();
        try {
            Set<Table> leased = probed.get();
            List<Callable<TableView>> reads = watchers.stream()
                    .<Callable<TableView>>map(table -> () -> table.read(leased))
                    .toList();
            return new Reading(
                    start,
                    readers.invokeAll(reads).stream().map(Waiting::result).toList(),
                    null);
        } catch (InterruptedException e) {
            throw ThawException.interrupted(e);
        } catch (RuntimeException e) {
            LOG.debug("The status cannot be read", e);
            return new Reading(
                    before.startedAt, before.tables, Failures.explain(e).getMessage());
        }
    }

    @Override
    public void close() {
        stopping = true;
        Waiting.until(PAUSE.multipliedBy(2), () -> !thread.isAlive());
        readers.shutdownNow();
    }
}
