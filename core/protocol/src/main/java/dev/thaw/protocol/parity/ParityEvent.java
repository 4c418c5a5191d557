package dev.thaw.protocol.parity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.Topics;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** What the monitor is told, on the parity topic. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = ParityEvent.Tally.class, name = "tally"),
    @JsonSubTypes.Type(value = ParityEvent.Touched.class, name = "touched"),
    @JsonSubTypes.Type(value = ParityEvent.Reading.class, name = "reading"),
    @JsonSubTypes.Type(value = ParityEvent.Unchanged.class, name = "unchanged")
})
@VersionedJson.Format(3)
public sealed interface ParityEvent {
    default ProducerRecord<byte[], byte[]> toRecord(Topics topics) {
        byte[] key = topics.target().toString().getBytes(UTF_8);
        return new ProducerRecord<>(Topics.parity(topics.migration()), 0, key, VersionedJson.write(this));
    }

    /**
     * From the topology: live records that it has counted.
     *
     * @param upTo the positions after them, and 0 in other partitions
     * @param since when the oldest was written
     */
    record Tally(Positions upTo, Instant since, Map<Long, Long> recordsByMinute) implements ParityEvent {}

    /**
     * From the bridge: a checkpoint, and the minutes that changed on the way to it.
     *
     * @param since the earliest that those changes can have been made
     */
    record Touched(Checkpoint checkpoint, Minutes minutes, Instant since) implements ParityEvent {}

    /** From the bridge: its last checkpoint with a later time, up to which the table has been seen not to change. */
    record Unchanged(Checkpoint checkpoint) implements ParityEvent {}

    /**
     * From the prober or {@code verify}: what was read back from both warehouses.
     *
     * @param checkedTo how far the live log is covered: the checkpoint's positions, or further after a cutover
     * @param minutes those compared at the checkpoint. With all of them, everything later was checked too
     * @param found the first minutes with differences
     * @param differentMinutes how many there are in all
     * @param unchecked why the rows from before the cutover were left out, if they were
     */
    record Reading(
            Start start,
            Checkpoint checkpoint,
            Positions checkedTo,
            Minutes minutes,
            List<Count> counts,
            List<Finding> found,
            long differentMinutes,
            @Nullable String unchecked)
            implements ParityEvent {

        @SuppressWarnings("ConstantValue") // Format 1 has no start.
        public Reading {
            start = requireNonNullElse(start, new Start(0, ""));
        }
    }

    /**
     * What a reader knew before its first query. It orders readings from several machines without their clocks.
     *
     * @param readings how many the ledger had taken in
     * @param targetMark see {@code TargetWatch}
     */
    record Start(long readings, String targetMark) {}

    /** A minute's rows. After a cutover only ClickHouse is counted. */
    record Count(long minute, @Nullable Long snowflake, long clickhouse) {}

    /** @param atCheckpoint whether comparing this minute at a checkpoint is enough to see all of its differences */
    record Finding(long minute, long rows, List<Difference> examples, boolean atCheckpoint) {}
}
