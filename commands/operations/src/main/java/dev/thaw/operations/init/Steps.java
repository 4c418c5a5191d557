package dev.thaw.operations.init;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.init.Definitions.Draft;
import dev.thaw.snowflake.SourceFacts;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code init} has to do for one table. */
record Steps(
        TableConfig config,
        Draft draft,
        SourceFacts facts,
        @Nullable TableControl earlier,
        Optional<Instant> confirmedDdl,
        List<String> snowflake,
        TargetSteps clickhouse) {
    Table table() {
        return draft.table();
    }
}
