package dev.thaw.bridge.source;

import dev.thaw.core.ThawException;
import dev.thaw.model.version.RowChange;
import dev.thaw.model.version.SourceOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is read from Snowflake: {@code Begin}, any {@code Rows} and {@code End} for each window, or one of the other two. */
public sealed interface SourceEvent {
    /** @param offset where the window ends */
    record Begin(SourceOffset offset) implements SourceEvent {}

    record Rows(List<RowChange> changes) implements SourceEvent {}

    /** @param behind whether the window was cut short, so that the next one should follow at once */
    record End(boolean behind) implements SourceEvent {}

    /**
     * Snowflake cannot say how the table came to be as it is at this offset.
     *
     * @param reason null if nothing was read before
     * @param sourceState differs once the table has changed again
     */
    record Gap(SourceOffset offset, @Nullable String reason, String sourceState) implements SourceEvent {}

    /** The table is gone, or one that Thaw cannot read has taken its name. */
    record Unreadable(SourceOffset offset, ThawException failure, String reason, String sourceState)
            implements SourceEvent {}
}
