package dev.thaw.protocol.progress;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one split of a snapshot is. It is committed under the split's own transactional id.
 *
 * @param done the rows that were read from Snowflake, or stored from a file
 * @param output what the split has put into Kafka
 * @param load recorded before ClickHouse is told to read a file, so that whoever comes next knows what to wait for
 */
public record SplitProgress(
        long done, BacklogOutput output, @Nullable Load load, boolean finished) {
    public static final SplitProgress NONE = new SplitProgress(0, BacklogOutput.NONE, null, false);

    /** See {@link ClickHouseProgress.Attempt}. */
    public record Load(String token, Instant deadline) {}

    /**
     * Who works on a split. It only spreads the work.
     *
     * @param problem why the last worker gave the split up
     */
    public record Claim(
            String worker, Instant until, @Nullable String problem) {}

    public static ProgressStore.Entry<SplitProgress> entry(int split) {
        return new ProgressStore.Entry<>("split." + split, SplitProgress.class);
    }

    public static ProgressStore.Entry<Claim> claim(int split) {
        return new ProgressStore.Entry<>("split." + split + ".claim", Claim.class);
    }
}
