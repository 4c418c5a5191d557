package dev.thaw.protocol.progress;

import dev.thaw.model.scan.Slice;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.protocol.VersionedJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a snapshot is divided into splits, which any instance may take. Each split has a {@link SplitProgress} of its own.
 *
 * <p>The bridge closes a plan and then fences its splits, while a worker fences its split and then reads the plan. So once
 * that is done, no row of the snapshot can follow.
 *
 * @param slices the splits of a snapshot that goes through Kafka
 * @param unload the splits of one that goes through a stage
 */
@VersionedJson.Format(2)
public record SnapshotPlan(
        State state,
        Checkpoint target,
        List<Slice> slices,
        @Nullable Unload unload) {
    public static final ProgressStore.Entry<SnapshotPlan> ENTRY =
            new ProgressStore.Entry<>("snapshot", SnapshotPlan.class);

    public enum State {
        UNLOADING,
        OPEN,
        CLOSED,
        OVER
    }

    /**
     * @param url of the folder that has the files, as Snowflake spells it
     * @param columns how many the definition had. Later ones are not in the files
     */
    public record Unload(SourceName stage, String url, int columns, List<StagedFile> files) {}

    public int splits() {
        return unload == null ? slices.size() : unload.files.size();
    }

    public SnapshotPlan in(State next) {
        return new SnapshotPlan(next, target, slices, unload);
    }

    /** Whether ClickHouse may be reading files into the target, so that nothing else is to write to it or alter it. */
    public boolean occupiesTarget() {
        return unload != null && state != State.OVER;
    }
}
