package dev.thaw.operations.rebuild;

import static java.util.stream.Collectors.toSet;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.ShadowTable;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.deadletter.DeadLetters;
import dev.thaw.reconcile.gate.TrimPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;

/** What is left of the columns that were moved at first and skipped later. Thaw empties its own topics, and drops no table. */
public record SkippedValues(Context context, TableControl control) {
    private Table table() {
        return control.table();
    }

    /** As ClickHouse called them. */
    private Set<String> columns() {
        return control.definitions().stream()
                .flatMap(defined -> defined.table().columns().stream())
                .filter(column -> table().skipped().contains(column.sourceName()))
                .map(Column::targetName)
                .collect(toSet());
    }

    /** Deletes them from Kafka, and returns what still has them. */
    List<Hazard> erase(WaitLimit wait) {
        if (columns().isEmpty()) {
            return List.of();
        }
        List<Hazard> left = new ArrayList<>();
        if (control.authority().underWay()) {
            left.addAll(trimBacklog(wait));
        }
        left.addAll(trimDeadLetters());
        try (ClickHouse clickhouse = context.clickhouse("rebuild")) {
            left.addAll(inOldTables(clickhouse));
        }
        return left;
    }

    public List<Hazard> inOldTables(ClickHouse clickhouse) {
        return ShadowTable.dropKeptWith(clickhouse, table().target(), columns()).stream()
                .map(drop ->
                        new Hazard("The table from before a rebuild still has the values of a skipped column.", drop))
                .toList();
    }

    private List<Hazard> trimBacklog(WaitLimit wait) {
        long end = context.evidence(table()).bridge().backlogEnd();
        context.await(
                table(),
                wait,
                "the monitor to pass the backlog, which still has the values of a skipped column",
                seen -> TrimPoint.of(seen)
                        .filter(point -> point.backlog() >= end)
                        .isPresent());
        return trim(context.topics(table()).backlog(), end);
    }

    private List<Hazard> trimDeadLetters() {
        String topic = context.topics(table()).deadLetter();
        if (!context.kafka().exists(topic)) {
            return List.of();
        }
        long end = context.kafka().end(topic);
        List<Long> unresolved = new ArrayList<>();
        new DeadLetters(context, table(), Set.of()).visit(letter -> unresolved.add(letter.id()));
        return unresolved.isEmpty()
                ? trim(topic, end)
                : List.of(new Hazard("Dead letters may have the values of a skipped column."
                        + " Retry or dismiss them, and run `thaw rebuild` again."));
    }

    private List<Hazard> trim(String topic, long end) {
        try {
            Waiting.result(context.kafka()
                    .admin()
                    .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(end)))
                    .all());
            return List.of();
        } catch (ApiException e) {
            return List.of(new Hazard("Kafka did not delete the records of " + topic + " before offset " + end
                    + ", which have the values of a skipped column. " + e.getMessage()
                    + " Allow DeleteRecords, and run `thaw rebuild` again."));
        }
    }
}
