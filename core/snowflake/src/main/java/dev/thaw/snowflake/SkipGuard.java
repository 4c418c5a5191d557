package dev.thaw.snowflake;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps whoever does not read at a checkpoint away from a table in which a skipped column may have got another name. */
public record SkipGuard(Snowflake snowflake, TableControl control, ProgressStore store) {
    public void require() {
        require(Set.of());
    }

    /** Fetches rows as they are now. DDL may come just before the query, so this looks afterwards too. */
    public <T> T read(Supplier<T> fetch) {
        require();
        T rows = fetch.get();
        require();
        return rows;
    }

    /**
     * @param named the times of the DDL that the operator vouches for now. Each counts only for the table whose last DDL it is
     * @return the one that counts for this table, which is still to be stored
     */
    public Optional<Instant> require(Set<Instant> named) {
        Table table = control.table();
        if (table.skipped().isEmpty()) {
            return Optional.empty();
        }
        SourceOffset read =
                store.get(ProgressStore.BRIDGE).map(BridgeProgress::lastRead).orElse(null);
        ColumnIdentity source = new ColumnIdentity(new Catalog(snowflake, table.source()), table);
        Optional<Instant> confirmed =
                Optional.of(source.look(read).stamp().lastDdl()).filter(named::contains);
        source.lookToRead(read, confirmed.orElseGet(() -> store.skipConfirmed(control)));
        return confirmed;
    }
}
