package dev.thaw.protocol.progress;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.thaw.json.VersionedJson;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one split of a snapshot is. It is committed under the split's own transactional id.
 *
 * @param done how many of its rows are stored or set aside
 * @param output of those, the rows that Thaw carried itself, and the dead letters
 * @param attempt the insert of the next rows, which may have landed
 * @param attemptEnd what {@code done} is once the attempt has succeeded
 */
@VersionedJson.Format(2)
public record SplitProgress(
        long done,
        BacklogOutput output,
        @JsonAlias("load") @Nullable InsertAttempt attempt,
        long attemptEnd,
        boolean finished) {

    public static final SplitProgress NONE = new SplitProgress(0, BacklogOutput.NONE, null, 0, false);

    /**
     * Who works on a split. It only spreads the work.
     *
     * @param problem why the last worker gave the split up
     */
    public record Holder(
            String worker, Instant until, @Nullable String problem) {
        public static final Holder NOBODY = new Holder("", Instant.EPOCH, null);
    }

    public static ProgressStore.Entry<SplitProgress> entry(int split) {
        return new ProgressStore.Entry<>("split." + split, SplitProgress.class);
    }

    public static ProgressStore.Entry<Holder> holder(int split) {
        return new ProgressStore.Entry<>("split." + split + ".claim", Holder.class);
    }

    public SplitProgress attempting(InsertAttempt next, long end) {
        return new SplitProgress(done, output, next, end, false);
    }

    /** Once the rows up to {@code end} are stored, of the {@code total} that the split has. */
    public SplitProgress after(long end, long total, BacklogOutput more) {
        return new SplitProgress(end, output.plus(more), null, end, end == total);
    }
}
