package dev.thaw.bridge;

import dev.thaw.model.table.SourceName;
import dev.thaw.snowflake.SourceSchema;
import dev.thaw.snowflake.SourceStates;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What the {@link SourceProbe} asks Snowflake, in one session. */
public interface SourceAccount {
    Instant now();

    /** Leaves out whatever is gone, or may change while its state does not. */
    Map<SourceName, SourceStates.State> states(List<SourceName> names);

    SourceSchema schema(SourceName name);

    default void close() {}
}
