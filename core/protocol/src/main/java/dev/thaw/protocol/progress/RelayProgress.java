package dev.thaw.protocol.progress;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.Formats;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far the relay has read the user's topic. It is committed with the records that the relay writes.
 *
 * @param next the offset of the next record in each partition. Empty until the handover
 * @param handedOverAt the earlier reader's offsets at the last handover
 * @param lag about how many records lay beyond {@code next} at the last look
 * @param waiting what the handover waits for. The relay reads only while this is null
 * @param question what only the operator can settle, with {@code thaw handover}. It names the facts, so an answer holds for those alone
 * @param overlap says so if the earlier reader has read on after the handover
 * @param foreignWrites how many the bridge had counted when they were last shown not to be the earlier reader's
 */
@VersionedJson.Format(2)
public record RelayProgress(
        String topic,
        String topicId,
        Map<Integer, Long> next,
        Map<Integer, Long> handedOverAt,
        long records,
        long lag,
        @Nullable String waiting,
        @Nullable String question,
        @Nullable String overlap,
        long foreignWrites,
        Layout layout) {
    public static final String NOT_STARTED = "Wait for the relay to start.";

    /**
     * What the records have looked like, for whoever reads the topic after Thaw.
     *
     * @param indirect whether a reader must unwrap JSON, find a schema's id in a header, follow a schema's references, apply deletes,
     *     or read fields as Debezium means them or in a time zone
     * @param settled what the values have shown where no schema says it, such as the unit of a time, by the field's name
     */
    public record Layout(
            boolean indirect,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> settled) {
        public static final Layout NONE = new Layout(false, Map.of());

        @SuppressWarnings("ConstantValue") // It is not stored where it is empty.
        public Layout {
            settled = requireNonNullElse(settled, Map.of());
        }
    }

    public static RelayProgress before(String topic, String topicId) {
        return new RelayProgress(topic, topicId, Map.of(), Map.of(), 0, 0, NOT_STARTED, null, null, 0, Layout.NONE);
    }

    public boolean hasStarted() {
        return !next.isEmpty();
    }

    public boolean reached(Map<Integer, Long> offsets) {
        return behind(next, offsets) == 0;
    }

    /** About how many records lie between two sets of offsets. */
    public static long behind(Map<Integer, Long> from, Map<Integer, Long> to) {
        return to.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - from.getOrDefault(end.getKey(), 0L)))
                .sum();
    }

    public RelayProgress waitingFor(String reason, long behind) {
        return new RelayProgress(
                topic, topicId, next, handedOverAt, records, behind, reason, null, overlap, foreignWrites, layout);
    }

    public RelayProgress waitingForAnswer(String doubt, long behind) {
        return waitingFor(doubt, behind).asking(doubt);
    }

    /** An open question closes the gate, also while the relay reads. */
    public RelayProgress asking(@Nullable String doubt) {
        return new RelayProgress(
                topic, topicId, next, handedOverAt, records, lag, waiting, doubt, overlap, foreignWrites, layout);
    }

    public RelayProgress withTopicId(String id) {
        return new RelayProgress(
                topic, id, next, handedOverAt, records, lag, waiting, question, overlap, foreignWrites, layout);
    }

    public RelayProgress pastForeignWrites(long count) {
        return new RelayProgress(
                topic, topicId, next, handedOverAt, records, lag, waiting, question, overlap, count, layout);
    }

    /** Goes on after these offsets, or after its own where those are further. */
    public RelayProgress handedOver(Map<Integer, Long> offsets) {
        Map<Integer, Long> further = new TreeMap<>(next);
        offsets.forEach((partition, offset) -> further.merge(partition, offset, Math::max));
        return new RelayProgress(
                topic,
                topicId,
                further,
                new TreeMap<>(offsets),
                records,
                lag,
                null,
                null,
                overlap,
                foreignWrites,
                layout);
    }

    /** Notes the records that both the relay and the earlier reader have read, now that the latter has got this far. */
    public RelayProgress overlapping(Map<Integer, Long> consumed) {
        Map<Integer, Long> both = new TreeMap<>(next);
        both.replaceAll((partition, offset) -> Math.min(offset, consumed.getOrDefault(partition, 0L)));
        long twice = behind(handedOverAt, both);
        String note = "The earlier consumer of " + topic + " read on after the handover at " + handedOverAt
                + ", so Snowflake got up to " + Formats.count(twice, "record") + " twice.";
        return twice == 0
                ? this
                : new RelayProgress(
                        topic,
                        topicId,
                        next,
                        handedOverAt,
                        records,
                        lag,
                        waiting,
                        question,
                        note,
                        foreignWrites,
                        layout);
    }

    public RelayProgress readTo(Map<Integer, Long> offsets, long more, long behind, Layout seen) {
        return new RelayProgress(
                topic,
                topicId,
                offsets,
                handedOverAt,
                records + more,
                behind,
                null,
                question,
                overlap,
                foreignWrites,
                seen);
    }
}
