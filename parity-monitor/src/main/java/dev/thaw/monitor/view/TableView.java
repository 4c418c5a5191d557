package dev.thaw.monitor.view;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Minutes;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's status, and the detail that only the page and the metrics show.
 *
 * @param appliedRows what the ClickHouse sink has written so far
 * @param compared whether every row has been compared at least once
 * @param timeColumn the event time's name in Snowflake
 * @param targetColumns ClickHouse's names for the columns that differ, by Snowflake's
 */
public record TableView(
        TableReport status,
        Instant readAt,
        long appliedRows,
        boolean compared,
        @Nullable String timeColumn,
        Map<String, String> targetColumns,
        List<LagHistory.Point> lag,
        List<DifferentMinute> different,
        List<Letter> letters,
        List<Step> history) {

    /** @param minute null for rows without an event time */
    public record DifferentMinute(@Nullable Instant minute, long rows, List<Difference> examples) {
        static DifferentMinute of(ParityEvent.Finding finding) {
            return new DifferentMinute(Minutes.startIfAny(finding.minute()), finding.rows(), finding.examples());
        }
    }

    /** An unresolved dead letter, without its bytes. */
    public record Letter(long id, String origin, String reason) {
        static Letter of(DeadLetter letter) {
            return new Letter(letter.id(), letter.origin(), letter.reason());
        }
    }

    public record Step(
            Phase to,
            Instant at,
            @Nullable String by,
            @Nullable String forced) {
        static Step of(ControlRecord.Transition transition) {
            ControlRecord.Signature signature = transition.signature();
            return new Step(transition.to(), signature.at(), signature.by(), transition.forced());
        }
    }

    TableView brief() {
        return new TableView(
                status instanceof TableStatus known ? known.brief() : status,
                readAt,
                appliedRows,
                compared,
                timeColumn,
                Map.of(),
                List.of(),
                List.of(),
                List.of(),
                history.stream().limit(1).toList());
    }

    public static TableView of(TableReport.Unreadable table, Instant now) {
        return new TableView(table, now, 0, false, null, Map.of(), List.of(), List.of(), List.of(), List.of());
    }

    public static TableView of(Evidence evidence, TableStatus status, LagHistory lag, List<Letter> letters) {
        TableControl control = evidence.control();
        Set<String> differing = status.details().differences().stream()
                .flatMap(row -> row.cells().stream())
                .map(Difference.Cell::column)
                .collect(toSet());

        return new TableView(
                status,
                evidence.now(),
                evidence.storedRows(),
                evidence.ledger().wasComparedWhole(),
                control.table().timeColumn().map(Column::sourceName).orElse(null),
                control.table().columns().stream()
                        .filter(column -> differing.contains(column.sourceName()))
                        .collect(toMap(Column::sourceName, Column::targetName)),
                lag.points(),
                evidence.ledger().different().stream()
                        .map(Ledger.Different::finding)
                        .map(DifferentMinute::of)
                        .toList(),
                letters,
                Stream.concat(
                                Stream.of(new Step(Phase.BACKFILL, control.startedAt(), null, null)),
                                control.history().stream().map(step -> Step.of(step.transition())))
                        .toList());
    }
}
