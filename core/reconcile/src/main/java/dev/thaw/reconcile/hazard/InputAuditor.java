package dev.thaw.reconcile.hazard;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.SourceInputs;
import dev.thaw.snowflake.InputFinder;
import dev.thaw.snowflake.Snowflake;
import java.time.Clock;
import java.util.Optional;

/** Looks up which tables a mirror's source reads, and keeps the outcome in its state topic for {@code status}. */
public record InputAuditor(ProgressStore store, Table table, Clock clock) {

    public Optional<SourceInputs> recorded() {
        return store.get(SourceInputs.ENTRY);
    }

    /** The question may wake the warehouse. So it is asked again only of a source that was replaced, or of a view after a start. */
    public void keepCurrent(Snowflake session) {
        if (table.writers() == Writers.SNOWFLAKE
                && recorded().filter(this::isCurrent).isEmpty()) {
            renew(session);
        }
    }

    private boolean isCurrent(SourceInputs inputs) {
        return inputs.createdOn().equals(createdOn())
                && store.get(ProgressStore.started(RoleName.PARITY_MONITOR))
                        .filter(start -> inputs.derived() && inputs.at().isBefore(start))
                        .isEmpty();
    }

    /** Of a source that is gone, it returns what was last seen. */
    public Optional<SourceInputs> renew(Snowflake session) {
        Optional<SourceInputs> found = InputFinder.find(session, table.source(), createdOn(), clock.instant());
        found.ifPresent(inputs -> store.post(SourceInputs.ENTRY, inputs));
        return found.or(this::recorded);
    }

    private String createdOn() {
        return store.get(ProgressStore.BRIDGE)
                .map(BridgeProgress::checkpoint)
                .map(checkpoint -> checkpoint.offset().tableCreated())
                .orElse("");
    }
}
