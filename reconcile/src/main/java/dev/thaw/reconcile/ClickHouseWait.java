package dev.thaw.reconcile;

import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ClickHouseProgress.Place;
import java.util.Optional;
import java.util.function.Supplier;

/** A role's wait for ClickHouse to be ready for a comparison. */
public final class ClickHouseWait {

    private ClickHouseWait() {}

    /** Returns how far ClickHouse is once it has all of the checkpoint, or nothing if the assignment ended first. */
    public static Optional<Place> until(Assignment assignment, Checkpoint checkpoint) {
        Supplier<Optional<Place>> reached = () -> assignment
                .board()
                .get(Board.CLICKHOUSE)
                .map(ClickHouseProgress::settled)
                .filter(place -> place.reached(checkpoint));
        return assignment.await(() -> reached.get().isPresent()) ? reached.get() : Optional.empty();
    }
}
