package dev.thaw.bridge.connector;

import static java.util.Objects.requireNonNull;

import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.bridge.source.SourceEvent;
import dev.thaw.bridge.source.SourceReader;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.snowflake.ChangeTracking;
import dev.thaw.snowflake.Snowflake;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.source.TransactionContext;
import org.jspecify.annotations.Nullable;

/** Emits a table's changes from the offset that Connect has kept or, without one, from now on. */
public final class SnowflakeSourceTask extends SourceTask {
    private static final Duration PAUSE = Duration.ofMillis(100);

    private ConnectorSettings settings = new ConnectorSettings(Map.of());
    private final Stopwatch sinceWindow = new Stopwatch(Clock.systemUTC());
    private Optional<EmbeddedConnector.Loan> loan = Optional.empty();
    private @Nullable Snowflake session;
    private @Nullable Feed feed;
    private List<SourceRecord> held = List.of();
    private @Nullable Instant savedEnd;

    private record Feed(SourceReader reader, ConnectorRecords records, Duration interval) {}

    @Override
    public void start(Map<String, String> given) {
        settings = new ConnectorSettings(given);
        loan = settings.bridgeEngine().map(EmbeddedConnector::loan);
    }

    private Feed open() {
        session = loan.map(EmbeddedConnector.Loan::session)
                .orElseGet(() -> new Snowflake(settings.login(), settings.text("query.tag")));
        Table table = settings.table(session);
        if (!table.hasKey() && mayRepeat()) {
            throw new ConnectException(
                    "This worker may write a change twice, which would double a row that has no key. Set `key`, or"
                            + " set transaction.boundary=connector in a distributed worker with exactly.once.source.support=enabled.");
        }
        Optional<ConnectorOffset> offset = saved(ConnectorRecords.partition(table));
        SourceOffset from = offset.map(ConnectorOffset::from).orElse(null);
        SourceOffset to = offset.map(ConnectorOffset::to).orElse(null);
        // Whoever starts the connector vouches for the table as it is then.
        Instant confirmed = settings.skipConfirmed().orElse(from == null ? session.now() : Instant.EPOCH);
        ReadPlan plan = new ReadPlan(table, settings.duration("settle"), from, to, confirmed);
        long done = offset.map(ConnectorOffset::done).orElse(0L);
        return new Feed(
                new SourceReader(new ChangeTracking(session, table, settings.positions()), plan, Waiting::sleep),
                new ConnectorRecords(plan, settings.text("topic"), done),
                settings.duration("interval"));
    }

    @Override
    public List<SourceRecord> poll() {
        if (hasReturnedLoan()) {
            Waiting.sleep(PAUSE);
            return List.of();
        }
        // Opened here, since Debezium's engine reports a failure to start without its cause.
        feed = feed == null ? open() : feed;
        if (!sinceWindow.hasRun(feed.interval)) {
            Waiting.sleep(PAUSE);
            return List.of();
        }
        if (held.isEmpty()) {
            held = feed.reader.next().map(this::check).map(feed.records::write).orElse(List.of());
        }
        if (held.isEmpty()) {
            return List.of();
        } else if (mayRepeat() && !canBeRepeated(held.get(0))) {
            Waiting.sleep(PAUSE);
            return List.of();
        }
        Optional.ofNullable(context.transactionContext()).ifPresent(TransactionContext::commitTransaction);
        List<SourceRecord> records = held;
        held = List.of();
        return records;
    }

    private boolean hasReturnedLoan() {
        loan.filter(lent -> !lent.returned().isDone() && !lent.active().getAsBoolean())
                .ifPresent(lent -> lent.returned().complete(null));
        return loan.filter(lent -> lent.returned().isDone()).isPresent();
    }

    /** Only a worker that leaves the transactions to the task shows that it has any. */
    private boolean mayRepeat() {
        return loan.isEmpty() && context.transactionContext() == null;
    }

    /**
     * A change waits until Connect has saved its window's end. After a crash the window would otherwise be a longer one, whose net
     * changes need not undo this one: a row that was inserted and then deleted is not among them.
     */
    private boolean canBeRepeated(SourceRecord record) {
        ConnectorOffset offset = ConnectorOffset.of(record.sourceOffset());
        if (offset.done() == 0) {
            return true;
        }
        Instant end = requireNonNull(offset.to()).time();
        if (!end.equals(savedEnd)) {
            savedEnd = saved(record.sourcePartition())
                    .map(ConnectorOffset::to)
                    .map(SourceOffset::time)
                    .orElse(null);
        }
        return end.equals(savedEnd);
    }

    private Optional<ConnectorOffset> saved(Map<String, ?> partition) {
        return Optional.ofNullable(context.offsetStorageReader().offset(partition))
                .map(ConnectorOffset::of);
    }

    private SourceEvent check(SourceEvent event) {
        String gap = event instanceof SourceEvent.Gap found
                ? found.reason()
                : event instanceof SourceEvent.Unreadable gone ? gone.reason() : null;
        if (gap != null && settings.text("on.gap").equals("fail")) {
            throw new ConnectException(gap + " Changes may be missing. To go on from now, set on.gap=report.");
        } else if (gap != null || (event instanceof SourceEvent.End end && !end.behind())) {
            sinceWindow.restart();
        }
        return event;
    }

    @Override
    public String version() {
        return Integer.toString(VersionedJson.FORMAT);
    }

    @Override
    public void stop() {
        if (feed != null && loan.filter(lent -> lent.returned().isDone()).isPresent()) {
            feed.reader.close();
        } else if (session != null && loan.isEmpty()) {
            session.close();
        }
    }
}
