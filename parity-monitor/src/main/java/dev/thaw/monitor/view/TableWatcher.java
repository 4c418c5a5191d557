package dev.thaw.monitor.view;

import dev.thaw.core.Migration;
import dev.thaw.core.config.Config.GateLimits;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.table.Table;
import dev.thaw.monitor.view.TableView.Letter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;

/** Reads one table's view from Kafka, again and again. */
final class TableWatcher {
    private static final int SHOWN_LETTERS = 10;
    private static final int SEARCHED_OFFSETS = 500;

    private final Migration migration;
    private final GateLimits limits;
    private final Table table;
    private double peakLag;
    private List<Letter> letters = List.of();
    private long lettersUnresolved;
    private int lettersResolutions;

    TableWatcher(Migration migration, GateLimits limits, Table table) {
        this.migration = migration;
        this.limits = limits;
        this.table = table;
    }

    /** @param probed the tables that this instance has the lease on, whose lag it is to record */
    TableView read(Set<Table> probed) {
        Evidence evidence = Evidence.gather(migration, table.target());
        TableStatus status = TableStatus.of(evidence, limits);
        if (evidence.fault().isPresent()) {
            return TableView.of(evidence, status, LagHistory.EMPTY, List.of());
        }
        LagHistory history = migration.board(table).get(LagHistory.ENTRY).orElse(LagHistory.EMPTY);
        Double lag = status.parityLagSeconds();
        if (lag != null && probed.contains(table)) {
            peakLag = Math.max(peakLag, lag);
            if (history.isDue(evidence.now())) {
                migration.post(table, LagHistory.ENTRY, history.plus(evidence.now(), peakLag));
                peakLag = 0;
            }
        }
        return TableView.of(evidence, status, history, letters(evidence));
    }

    /** Dead letters can be large, so they are read only when there is news of them. */
    private List<Letter> letters(Evidence evidence) {
        long unresolved = evidence.deadLetters();
        int resolutions = evidence.control().resolutions().size();
        if (unresolved != lettersUnresolved || resolutions != lettersResolutions) {
            letters = unresolved == 0 ? List.of() : latest(evidence.control().resolvedDeadLetters());
            lettersUnresolved = unresolved;
            lettersResolutions = resolutions;
        }
        return letters;
    }

    private List<Letter> latest(Set<Long> resolved) {
        String topic = migration.topics(table).deadLetter();
        List<Letter> found = new ArrayList<>();
        try (TopicReader reader = new TopicReader(migration.kafka())) {
            long end = migration
                    .kafka()
                    .ends(topic, 1, IsolationLevel.READ_UNCOMMITTED)
                    .get(0);
            reader.read(topic, Math.max(0, end - SEARCHED_OFFSETS), end, record -> {
                if (!resolved.contains(record.offset())) {
                    found.add(0, Letter.of(DeadLetter.read(record)));
                }
            });
        }
        return found.stream().limit(SHOWN_LETTERS).toList();
    }
}
