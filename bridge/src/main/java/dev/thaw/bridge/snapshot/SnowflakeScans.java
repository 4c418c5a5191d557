package dev.thaw.bridge.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.SnapshotPlan;
import dev.thaw.snowflake.ScanResult;
import dev.thaw.snowflake.Snowflake;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Scans a table in Snowflake. An instance opens each result once, for all of its workers. */
public record SnowflakeScans(Snowflake session, Table table, Results results) implements Scans {

    /** The results that an instance has open, by their queries' ids. Safe for several threads. */
    public static final class Results {

        private static final Duration KEPT_UNUSED = Duration.ofMinutes(30);

        private final Clock clock;
        private final Map<String, Opened> open = new ConcurrentHashMap<>();

        public Results(Clock clock) {
            this.clock = clock;
        }

        private Opened get(String queryId, Supplier<Optional<ScanResult>> opener) {
            Opened opened = open.get(queryId);
            if (opened == null) {
                open.values().removeIf(other -> other.unused.hasRun(KEPT_UNUSED));
                Opened fresh = new Opened(opener.get(), new Stopwatch(clock).restart(), new AtomicInteger());
                opened = requireNonNullElse(open.putIfAbsent(queryId, fresh), fresh);
            }
            opened.unused.restart();
            return opened;
        }
    }

    /** @param failures how many downloads have failed */
    private record Opened(Optional<ScanResult> result, Stopwatch unused, AtomicInteger failures) {}

    /** The addresses of a result's chunks expire. Opening it again renews them, but may give another order, so one failure is not enough. */
    private static final int FAILURES_TO_REOPEN = 3;

    @Override
    public SnapshotPlan.Scan run(Instant time, long splitRows, SnapshotPlan.Pass pass) {
        List<Column> order = pass == SnapshotPlan.Pass.FIRST ? List.of() : table.identityColumns();
        ScanResult result = ScanResult.scan(session, table, time, order, splitRows);
        results.get(result.queryId(), () -> Optional.of(result));
        return new SnapshotPlan.Scan(
                result.queryId(), table.columns().size(), splitRows, result.rows(), result.digest(), pass);
    }

    private Opened open(SnapshotPlan.Scan scan) {
        return results.get(
                scan.queryId(),
                () -> ScanResult.reopen(session, scan.queryId(), scan.splitRows())
                        .filter(result -> result.rows().equals(scan.rows())
                                && result.digest().equals(scan.digest())));
    }

    @Override
    public boolean isReadable(SnapshotPlan.Scan scan) {
        return open(scan).result.isPresent();
    }

    @Override
    public Rows read(SnapshotPlan.Scan scan, int split) {
        Opened opened = open(scan);
        ScanResult result = opened.result.orElseThrow(() ->
                ThawException.unavailable("Snowflake no longer has the snapshot of " + table + " as it was read."));
        return new ResultRows(table.columns().subList(0, scan.columns()), session, result.open(split), () -> {
            if (opened.failures.incrementAndGet() == FAILURES_TO_REOPEN) {
                forget(scan);
            }
        });
    }

    @Override
    public void forget(SnapshotPlan.Scan scan) {
        results.open.remove(scan.queryId());
    }
}
