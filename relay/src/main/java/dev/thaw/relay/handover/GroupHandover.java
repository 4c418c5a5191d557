package dev.thaw.relay.handover;

import dev.thaw.model.Stopwatch;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.RelayProgress;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Takes over from a consumer group, at the offsets that it has committed. */
public final class GroupHandover implements Handover {
    /** Long enough for a consumer to be restarted. */
    public static final Duration LONGEST_QUIET = Duration.ofSeconds(30);

    /** One may be a reset of the offsets, or come from a member that joined and left between two looks. */
    private static final int COMMITS_OF_A_STRANGER = 2;

    private final TopicView topic;
    private final String group;
    private final Duration quiet;
    private final LoadedRecords loaded;
    private final Function<Map<Integer, Long>, Optional<String>> differentRow;
    private final Predicate<String> confirmed;
    private final Stopwatch sinceChange;
    private Map<Integer, Long> seen = Map.of();
    private Map<Integer, Long> comparedAt = Map.of();
    private Optional<String> difference = Optional.empty();
    private int commitsWithoutMembers;
    private boolean wasActive;

    /**
     * @param differentRow see {@link ConnectorDoubts#differentRow}, for the group of Snowflake's connector
     * @param confirmed whether the operator has said yes to a question
     */
    public GroupHandover(
            TopicView topic,
            String group,
            Duration quiet,
            LoadedRecords loaded,
            Function<Map<Integer, Long>, Optional<String>> differentRow,
            Predicate<String> confirmed,
            Clock clock) {
        this.topic = topic;
        this.group = group;
        this.quiet = quiet;
        this.loaded = loaded;
        this.differentRow = differentRow;
        this.confirmed = confirmed;
        this.sinceChange = new Stopwatch(clock).restart();
    }

    @Override
    public RelayProgress attempt(RelayProgress progress) {
        // In this order, so that the offsets include a last commit on leaving.
        boolean active = topic.isReadBy(group);
        Map<Integer, Long> committed = topic.committed(group);
        Map<Integer, Long> ends = topic.ends();
        boolean moved = !committed.equals(seen);
        commitsWithoutMembers = active || wasActive ? 0 : commitsWithoutMembers + (moved && !seen.isEmpty() ? 1 : 0);
        wasActive = active;
        if (active || moved) {
            seen = committed;
            sinceChange.restart();
        }
        long lag = RelayProgress.behind(committed, ends);
        if (!active
                && !committed.isEmpty()
                && (commitsWithoutMembers >= COMMITS_OF_A_STRANGER || !topic.hasHadMembers(group))) {
            String question = "Something commits for the group " + group
                    + " without being a member, as Flink does, so Kafka cannot tell whether it has stopped. Stop it for good, with a last commit. If it has stopped at "
                    + committed + ", run `thaw handover`.";
            if (!confirmed.test(question)) {
                return progress.waitingForAnswer(question, lag);
            } else if (!sinceChange.hasRun(quiet)) {
                return progress.waitingFor(
                        "It takes over in a moment, unless the offsets of " + group + " move again.", lag);
            }
        } else if (active || !sinceChange.hasRun(quiet)) {
            return progress.waitingFor(
                    "Stop the consumers of the group " + group + " when you want the relay to take over.", lag);
        }
        return takeOver(progress, committed, ends);
    }

    private RelayProgress takeOver(RelayProgress progress, Map<Integer, Long> committed, Map<Integer, Long> ends) {
        long lag = RelayProgress.behind(committed, ends);
        Map<Integer, Long> offsets = new TreeMap<>(topic.beginnings());
        offsets.putAll(progress.handedOverAt());
        List<Integer> unknown = ends.keySet().stream()
                .filter(partition -> !committed.containsKey(partition)
                        && !progress.hasStarted()
                        && !Objects.equals(offsets.get(partition), ends.get(partition)))
                .toList();
        if (!unknown.isEmpty() || (committed.isEmpty() && !progress.hasStarted())) {
            return progress.waitingFor(
                    "The group " + group + " has no offsets for "
                            + (committed.isEmpty() ? "it" : "its partitions " + unknown)
                            + ". Check the group's name, or set them with kafka-consumer-groups --reset-offsets.",
                    lag);
        }
        offsets.putAll(committed);
        if (!progress.hasStarted() && !offsets.equals(comparedAt)) {
            difference = differentRow.apply(offsets);
            comparedAt = offsets;
        }
        Optional<String> question = loaded.find(offsets, progress.next())
                .map(
                        record -> "Snowflake already has a row like " + record + ", which the group " + group
                                + " has not committed, so that row would be doubled. Move the group's offsets past what its consumer wrote, with"
                                + " kafka-consumer-groups --reset-offsets, or delete those rows. If they come from other records, run `thaw handover`.")
                .filter(confirmed.negate())
                .or(() -> difference.filter(confirmed.negate()))
                .or(() -> unrecognized(progress, offsets).filter(confirmed.negate()));
        return question.map(doubt -> progress.waitingForAnswer(doubt, lag))
                .orElseGet(() -> progress.overlapping(offsets).handedOver(offsets));
    }

    private Optional<String> unrecognized(RelayProgress progress, Map<Integer, Long> offsets) {
        return progress.hasStarted() || loaded.wouldFind()
                ? Optional.empty()
                : Optional.of("The relay does not find the last records of the group " + group
                        + " in Snowflake as it would store them, so it cannot tell whether later ones were written and not committed."
                        + " Those would be doubled. If Snowflake has no record from " + offsets
                        + " on, run `thaw handover`. Otherwise move the group's offsets past them.");
    }

    @Override
    public RelayProgress watch(RelayProgress progress) {
        boolean active = topic.isReadBy(group);
        if (!active && RelayProgress.behind(progress.handedOverAt(), topic.committed(group)) == 0) {
            return progress;
        }
        wasActive = active;

        commitsWithoutMembers = active ? 0 : COMMITS_OF_A_STRANGER;
        sinceChange.restart();
        return progress.waitingFor(CAME_BACK, progress.lag());
    }
}
