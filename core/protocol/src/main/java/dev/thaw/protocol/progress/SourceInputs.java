package dev.thaw.protocol.progress;

import dev.thaw.model.table.SourceName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables from which Snowflake works out a mirrored view or dynamic table.
 *
 * @param createdOn that of the latest checkpoint when they were looked up
 * @param derived false for a table that has rows of its own
 * @param tables however many views and dynamic tables lie between
 * @param hidden why there may be more, with the next step
 */
public record SourceInputs(
        String createdOn,
        Instant at,
        boolean derived,
        List<SourceName> tables,
        @Nullable String hidden) {
    public static final ProgressStore.Entry<SourceInputs> ENTRY =
            new ProgressStore.Entry<>("inputs", SourceInputs.class);
}
