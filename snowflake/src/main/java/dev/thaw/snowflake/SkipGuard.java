package dev.thaw.operations.init;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.operations.Context;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.ColumnIdentity;
import dev.thaw.snowflake.Snowflake;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/** Keeps a command from reading or redefining a table in which a skipped column may have got another name. */
public record SkipGuard(Context context, Snowflake snowflake) {
    public void require(TableControl control) {
        require(control, Set.of());
    }

    /**
     * @param named the times of the DDL that the operator vouches for now. Each counts only for the table whose last DDL it is
     * @return the one that counts for this table, which is still to be stored
     */
    Optional<Instant> require(TableControl control, Set<Instant> named) {
        Table table = control.table();
        if (table.skipped().isEmpty()) {
            return Optional.empty();
        }
        ProgressStore store = context.migration().progress(table);
        SourceOffset read =
                store.get(ProgressStore.BRIDGE).map(BridgeProgress::lastRead).orElse(null);
        ColumnIdentity source = new ColumnIdentity(new Catalog(snowflake, table.source()), table);
        Optional<Instant> confirmed =
                Optional.of(source.look(read).stamp().lastDdl()).filter(named::contains);
        source.lookToRead(read, confirmed.orElseGet(() -> store.skipConfirmed(control)));
        return confirmed;
    }
}
