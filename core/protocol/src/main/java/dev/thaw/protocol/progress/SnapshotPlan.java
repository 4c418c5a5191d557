package dev.thaw.protocol.progress;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.version.Checkpoint;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as a list of splits, which any instance may insert into the target. Each has a {@link SplitProgress} of its own.
 *
 * <p>The bridge closes a plan and then fences its splits, while a worker fences its split and then reads the plan. So once
 * that is done, no insert can begin.
 *
 * @param scan the splits, unless they are the files of an {@code unload}
 * @param feedsViews whether the target had a materialized view, whose recovery needs the inserts to come one at a time
 * @param slices the splits of formats 1 and 2 that went through Kafka. No worker takes those any more
 */
@VersionedJson.Format(3)
public record SnapshotPlan(
        State state,
        Checkpoint target,
        @Nullable Scan scan,
        @Nullable Unload unload,
        boolean feedsViews,
        List<Slice> slices) {

    public static final ProgressStore.Entry<SnapshotPlan> ENTRY =
            new ProgressStore.Entry<>("snapshot", SnapshotPlan.class);

    public enum State {
        UNLOADING,
        OPEN,
        CLOSED,
        OVER
    }

    /**
     * The result of one query. The addresses of its parts are credentials, so they are not stored.
     *
     * @param columns how many the definition had. Later ones are not in the result
     * @param splitRows the size that was asked for, which gives the same cut again
     * @param rows those of each split
     * @param digest differs if Snowflake gives the result in another order or cut
     * @param pass whether the target may have some of the rows already
     */
    public record Scan(String queryId, int columns, long splitRows, List<Long> rows, String digest, Pass pass) {}

    public enum Pass {
        /** Unsorted, into an empty target. */
        FIRST,
        /** After an earlier result was lost. Each row is looked up before it is inserted, and their order makes that cheap. */
        REPEATED
    }

    /**
     * @param url of the folder that has the files, as Snowflake spells it
     * @param columns how many the definition had. Later ones are not in the files
     */
    public record Unload(SourceName stage, String url, int columns, List<StagedFile> files) {}

    public static SnapshotPlan of(Checkpoint target, Scan scan) {
        return new SnapshotPlan(State.OPEN, target, scan, null, false, List.of());
    }

    public static SnapshotPlan of(Checkpoint target, Unload unload) {
        return new SnapshotPlan(State.OPEN, target, null, unload, false, List.of());
    }

    public SnapshotPlan feedingViews() {
        return new SnapshotPlan(state, target, scan, unload, true, slices);
    }

    public SnapshotPlan in(State next) {
        return new SnapshotPlan(next, target, scan, unload, feedsViews, slices);
    }

    public int splits() {
        return scan != null ? scan.rows.size() : unload != null ? unload.files.size() : slices.size();
    }

    /** Whether workers may take its splits. */
    public boolean isOpen() {
        return state == State.OPEN && occupiesTarget();
    }

    /** Whether splits may be on their way into the target, so that nothing else is to write to it. */
    public boolean occupiesTarget() {
        return (scan != null || unload != null) && state != State.OVER;
    }

    public List<SplitProgress> progress(ProgressStore store) {
        return IntStream.range(0, splits())
                .mapToObj(split -> store.get(SplitProgress.entry(split)).orElse(SplitProgress.NONE))
                .toList();
    }
}
