package dev.thaw.bridge;

import dev.thaw.core.ThawException;
import dev.thaw.core.log.Moment;
import dev.thaw.core.log.RowChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the connector emits: {@code Begin}, {@code Rows} and {@code End} for each window, or one of the other two. */
sealed interface SourceEvent {
    /** @param rows about how many a snapshot has */
    record Begin(Moment moment, long rows) implements SourceEvent {}

    record Rows(List<RowChange> changes) implements SourceEvent {}

    /** @param behind whether the window was cut short, so that the next one should follow at once */
    record End(boolean behind) implements SourceEvent {}

    /** Snowflake cannot say how the table came to be as it is at this moment. */
    record Unknown(Moment moment, @Nullable String reason, String sourceState) implements SourceEvent {}

    /** The table is gone, or one that Thaw cannot read has taken its name. */
    record Unreadable(Moment moment, ThawException failure, String reason, String sourceState) implements SourceEvent {}
}
