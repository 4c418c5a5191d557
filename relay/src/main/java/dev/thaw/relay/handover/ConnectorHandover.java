package dev.thaw.relay.handover;

import dev.thaw.model.Formats;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.snowflake.KafkaConnectorTable;
import dev.thaw.snowflake.KafkaConnectorTable.Loaded;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes over from Snowflake's Kafka connector. Its group's offsets lag behind what it has sent, and rows go on arriving for
 * minutes after it has stopped. So this waits until the table is quiet, and takes the offsets from the rows themselves.
 */
public final class ConnectorHandover implements Handover {
    /** Several times what the connector buffers by default, with Snowpipe's delay. */
    public static final Duration LONGEST_QUIET = Duration.ofMinutes(10);

    private static final Duration BETWEEN_WATCHES = Duration.ofMinutes(1);

    private final TopicView topic;
    private final ConnectorDoubts doubts;
    private final Duration quiet;
    private final Supplier<BridgeProgress> bridge;
    private final Predicate<String> confirmed;
    private final Clock clock;
    private final Stopwatch sinceScan;
    private @Nullable Look look;

    /** Where the topic ended at some time, and how many writes the bridge had seen in Snowflake by then. */
    private record Look(Instant at, Map<Integer, Long> ends, long foreignWrites) {}

    /** @param confirmed whether the operator has said yes to a question */
    public ConnectorHandover(
            ConnectorDoubts doubts,
            Duration quiet,
            Supplier<BridgeProgress> bridge,
            Predicate<String> confirmed,
            Clock clock) {
        this.topic = doubts.topic();
        this.doubts = doubts;
        this.quiet = quiet;
        this.bridge = bridge;
        this.confirmed = confirmed;
        this.clock = clock;
        this.sinceScan = new Stopwatch(clock);
    }

    @Override
    public RelayProgress attempt(RelayProgress progress) {
        BridgeProgress seen = bridge.get();
        Checkpoint checkpoint = seen.checkpoint();
        Look last = look;
        if (last == null
                || checkpoint == null
                || last.foreignWrites != seen.foreignWrites().count()) {
            look = new Look(clock.instant(), topic.ends(), seen.foreignWrites().count());
            return progress.waitingFor(
                    "Stop Snowflake's Kafka connector when you want the relay to take over. It does so once the table has been quiet for "
                            + Formats.duration(quiet) + ".",
                    0);
        }
        // The table is scanned once for each quiet period, and after an answer.
        boolean answered = progress.question() != null && confirmed.test(progress.question());
        if (checkpoint.time().isBefore(last.at.plus(quiet)) || !(answered || sinceScan.hasRun(quiet))) {
            return progress;
        }
        sinceScan.restart();
        RelayProgress next = takeOver(progress, last);
        if (next.question() == null) {
            look = new Look(clock.instant(), topic.ends(), last.foreignWrites);
        }
        return next;
    }

    private RelayProgress takeOver(RelayProgress progress, Look last) {
        Loaded loaded = doubts.rows().loaded(Map.of());
        if (loaded.next().isEmpty()) {
            return progress.waitingFor(
                    loaded.unplaced() > 0
                            ? KafkaConnectorTable.METADATA
                                    + " has no offsets, as with snowflake.metadata.offset.and.partition=false. To go by the connector's group, "
                                    + ConnectorDoubts.NAME_THE_GROUP + "."
                            : "No row's " + KafkaConnectorTable.METADATA
                                    + " names that topic. Check `topic.name`. If the rows were deleted or do not name their topic, "
                                    + ConnectorDoubts.NAME_THE_GROUP
                                    + ". Use `start: earliest` if Snowflake never had its records.",
                    0);
        } else if (RelayProgress.behind(topic.ends(), loaded.next()) > 0) {
            return progress.waitingFor(
                    "The table has offsets up to " + loaded.next()
                            + ", which the topic has not reached, so they are those of another topic with its name. To go by the connector's group, "
                            + ConnectorDoubts.NAME_THE_GROUP + ".",
                    0);
        }
        Map<Integer, Long> offsets = new TreeMap<>(topic.beginnings());
        offsets.putAll(progress.handedOverAt());
        offsets.putAll(loaded.next());
        // A connector that has nothing to do is quiet too.
        Optional<String> sink = doubts.partitionsWithRecords(offsets, last.ends).isEmpty()
                ? topic.sinkGroups().stream().filter(topic::isReadBy).findFirst()
                : Optional.empty();
        if (sink.isPresent()) {
            return progress.waitingFor(
                    "The connector with the group " + sink.get()
                            + " still reads it. Stop that if it feeds Snowflake. If not, wait for the topic's next record.",
                    0);
        }
        List<String> questions = progress.hasStarted() ? List.of() : doubts.about(loaded, offsets);
        return questions.stream()
                .filter(confirmed.negate())
                .findFirst()
                .map(question -> progress.waitingForAnswer(question, 0))
                .orElseGet(
                        () -> progress.overlapping(offsets).handedOver(offsets).pastForeignWrites(last.foreignWrites));
    }

    /**
     * A connector that has come back shows as foreign writes, with places that the relay has written too or has not reached. The relay's
     * own row may come later than the connector's, so one scan does not clear those writes.
     */
    @Override
    public RelayProgress watch(RelayProgress progress) {
        ForeignWrites foreign = bridge.get().foreignWrites();
        Instant last = foreign.last();
        if (last == null
                || foreign.count() == progress.foreignWrites()
                || !sinceScan.hasRun(Collections.min(List.of(quiet, BETWEEN_WATCHES)))) {
            return progress;
        }
        sinceScan.restart();
        Loaded loaded = doubts.rows().loaded(progress.handedOverAt());
        if (loaded.repeated() > 0 || !progress.reached(loaded.next())) {
            look = null;
            return progress.waitingFor(CAME_BACK, progress.lag());
        }
        return last.plus(LONGEST_QUIET).isBefore(clock.instant())
                ? progress.pastForeignWrites(foreign.count())
                : progress;
    }
}
