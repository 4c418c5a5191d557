package dev.thaw.monitor.view;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.monitor.view.TableView.Letter;
import dev.thaw.protocol.Failures;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.Survey;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one table's view from Kafka, again and again. A table that fails or is slow holds up no other. */
final class TableWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(TableWatcher.class);
    private static final int SHOWN_LETTERS = 10;
    private static final int SEARCHED_OFFSETS = 500;

    /** How long a process may take to reach the services, join the roles' groups and be given a table. */
    private static final Duration STARTUP = Duration.ofMinutes(1);

    private final Migration migration;
    private final GateLimits limits;
    private final SourceName source;
    private final TargetName target;
    private final Set<RoleName> ownRoles;
    private @Nullable Instant firstRead;
    private Future<?> reading = CompletableFuture.completedFuture(null);
    private volatile @Nullable TableView latest;
    private @Nullable Double peakLag;
    private List<Letter> letters = List.of();
    private long lettersUnresolved;
    private int lettersResolutions;

    /** @param ownRoles those that this process plays */
    TableWatcher(Migration migration, GateLimits limits, SourceName source, TargetName target, Set<RoleName> ownRoles) {
        this.ownRoles = ownRoles;
        this.migration = migration;
        this.limits = limits;
        this.source = source;
        this.target = target;
    }

    /**
     * Starts a reading, unless one is under way.
     *
     * @param probed the tables that this instance is at work on, whose lag it is to record
     */
    void refresh(ExecutorService readers, Survey survey, Set<TargetName> probed) {
        if (reading.isDone()) {
            reading = readers.submit(() -> latest = readOrExplain(survey, probed));
        }
    }

    boolean isIdle() {
        return reading.isDone();
    }

    /** The latest reading, if it is recent enough to act on. */
    TableView view(Instant now) {
        TableView view = latest;
        return view != null
                        && (view.status().error() != null
                                || view.readAt().plus(Snapshot.STALE).isAfter(now))
                ? view
                : unreadable(ThawException.unavailable("Kafka is slow to give this table's state. Check the brokers."));
    }

    private TableView readOrExplain(Survey survey, Set<TargetName> probed) {
        try {
            return read(survey, probed);
        } catch (RuntimeException e) {
            LOG.debug("The status of {} cannot be read", source, e);
            return unreadable(Failures.explainInRole(e));
        }
    }

    private TableView unreadable(ThawException cause) {
        return TableView.of(
                TableReport.Unreadable.of(source, target, cause),
                migration.clock().instant());
    }

    private TableView read(Survey survey, Set<TargetName> probed) {
        Evidence evidence = TableReport.gather(survey, source, target);
        firstRead = requireNonNullElse(firstRead, evidence.now());
        if (evidence.now().isBefore(firstRead.plus(STARTUP))) {
            evidence = evidence.whileStarting(ownRoles);
        }
        TableStatus status = TableStatus.of(evidence, limits);
        if (evidence.fault().isPresent() || evidence.control().isCleaned()) {
            return TableView.of(evidence, status, LagHistory.EMPTY, List.of());
        }
        Table table = evidence.table();
        ProgressStore store = survey.progress(table);
        LagHistory history = store.get(LagHistory.ENTRY).orElse(LagHistory.EMPTY);
        TableView view = TableView.of(evidence, status, history, letters(evidence));
        if (probed.contains(target) && evidence.authority().underWay()) {
            Double lag = status.parity().parityLagSeconds();
            if (lag != null && (peakLag == null || lag > peakLag)) {
                peakLag = lag;
            }
            if (history.isDue(evidence.now())) {
                store.post(LagHistory.ENTRY, history.plus(evidence.now(), peakLag, view.appliedRows()));
                peakLag = null;
            }
        }
        return view;
    }

    /** Dead letters can be large, so they are read only when there is news of them. */
    private List<Letter> letters(Evidence evidence) {
        long unresolved = evidence.deadLetters();
        int resolutions = evidence.control().resolutions().size();
        if (unresolved != lettersUnresolved || resolutions != lettersResolutions) {
            letters = unresolved == 0 ? List.of() : latestLetters(evidence.control());
            lettersUnresolved = unresolved;
            lettersResolutions = resolutions;
        }
        return letters;
    }

    private List<Letter> latestLetters(TableControl control) {
        Set<Long> resolved = control.resolvedDeadLetters();
        String topic = migration.topics(control.table()).deadLetter();
        List<Letter> found = new ArrayList<>();
        try (TopicReader reader = migration.broker().reader()) {
            long end = migration.broker().end(topic);
            reader.read(
                    topic,
                    Math.max(reader.beginning(new TopicPartition(topic, 0)), end - SEARCHED_OFFSETS),
                    end,
                    record -> {
                        if (!resolved.contains(record.offset())) {
                            found.add(0, Letter.of(DeadLetter.read(record)));
                        }
                    });
        }
        return found.stream().limit(SHOWN_LETTERS).toList();
    }
}
