package dev.thaw.protocol;

import dev.thaw.core.ThawException;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.kafka.CompactedTopic;
import dev.thaw.protocol.kafka.Topics;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes a {@link Survey} with a few requests, however many tables there are. All who ask in a process share it. */
final class SurveyReader {

    private static final Duration BETWEEN_ID_CHECKS = Duration.ofSeconds(20);

    private final Stopwatch sinceSurvey;
    private final Stopwatch sinceIds;
    private Map<TargetName, TableControl> idsFor = Map.of();
    private Map<String, String> ids = Map.of();
    private @Nullable Survey latest;

    SurveyReader(Clock clock) {
        sinceSurvey = new Stopwatch(clock);
        sinceIds = new Stopwatch(clock);
    }

    synchronized Survey survey(Migration migration, Duration maxAge) {
        if (latest == null || sinceSurvey.hasRun(maxAge)) {
            latest = take(migration, migration.controlLog().tables(Duration.ZERO));
            sinceSurvey.restart();
        }
        return latest;
    }

    synchronized Survey take(Migration migration, Map<TargetName, TableControl> tables) {
        if (!tables.values().stream().allMatch(this::hasIdsFor) || sinceIds.hasRun(BETWEEN_ID_CHECKS)) {
            ids = migration
                    .broker()
                    .topicIds(tables.values().stream()
                            .flatMap(control -> control.defined().topicIds().keySet().stream())
                            .toList());
            idsFor = tables;
            sinceIds.restart();
        }
        Map<TargetName, String> faults = new HashMap<>();
        List<TopicPartition> partitions = new ArrayList<>();
        for (TableControl control : tables.values()) {
            try {
                migration.requireSameTopics(control, wanted -> ids);
                partitions.addAll(partitions(migration.topics(control.table()), control));
            } catch (ThawException e) {
                faults.put(control.target(), e.getMessage());
            }
        }
        Map<TopicPartition, Long> ends = migration.broker().readableEnds(partitions);
        if (ends.size() < partitions.size()) {
            // A topic may just have been deleted.
            idsFor = Map.of();
        }
        Map<CompactedTopic, Long> due = new HashMap<>();
        for (TableControl control : tables.values()) {
            CompactedTopic state = migration.progress(control.table()).topic();
            Optional.ofNullable(ends.get(state.partition())).ifPresent(end -> due.put(state, end));
        }
        CompactedTopic.advanceAll(migration.broker(), due);
        return new Survey(migration, tables, faults, ends);
    }

    /** A table that was started over has new topics under the old names. */
    private boolean hasIdsFor(TableControl control) {
        TableControl asked = idsFor.get(control.target());
        return asked != null
                && asked.defined().topicIds().equals(control.defined().topicIds());
    }

    /** The backlog's end is in the bridge's progress. */
    private static List<TopicPartition> partitions(Topics topics, TableControl control) {
        if (control.isCleaned()) {
            return List.of();
        }
        List<TopicPartition> partitions = new ArrayList<>(List.of(new TopicPartition(topics.state(), 0)));
        for (int partition = 0; partition < control.table().partitions(); partition++) {
            partitions.add(new TopicPartition(topics.dual(), partition));
            if (control.lastCutover() >= 0) {
                partitions.add(new TopicPartition(topics.main(), partition));
            }
        }
        return partitions;
    }
}
