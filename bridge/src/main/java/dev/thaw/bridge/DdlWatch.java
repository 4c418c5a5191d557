package dev.thaw.bridge;

import dev.thaw.model.Intervals;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.snowflake.ColumnIdentity;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/**
 * Notices DDL on a table whose rows stand still. Only a running warehouse can say when the last DDL was, so that is asked when a
 * hint has changed, and at each full hour for the DDL that leaves no hint.
 */
final class DdlWatch {
    private static final Duration LONGEST = Duration.ofHours(1);

    private final Clock clock;
    private List<Object> checkedAt = List.of();

    DdlWatch(Clock clock) {
        this.clock = clock;
    }

    /** Makes the next call ask in any case. */
    void forget() {
        checkedAt = List.of();
    }

    /** Whether the source has had DDL that the offset does not know of. */
    boolean isOutdated(ColumnIdentity source, SourceOffset offset) {
        if (!offset.hasTable()) {
            return false;
        }
        List<Object> hint = List.of(source.hint(), Intervals.tick(clock.instant(), LONGEST));
        if (!hint.equals(checkedAt) && !source.look(offset).stamp().equals(offset.schema())) {
            return true;
        }
        checkedAt = hint;
        return false;
    }
}
