package dev.thaw.reconcile.gate;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.thaw.model.control.Authority;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.protocol.progress.SourceInputs;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/**
 * The copy of a view equals what Snowflake shows. Once a table under the view is written in ClickHouse, that is the past.
 *
 * @param certain false where Thaw cannot see all that the view reads
 */
public record Staleness(boolean certain, String detail) {
    public static final String CURE =
            "Move its readers to a view of the tables in ClickHouse, then end this mirror with"
                    + " `thaw complete --force REASON`.";

    /** @param migration all of its tables */
    static Optional<Staleness> of(SourceInputs inputs, Collection<TableControl> migration) {
        Set<SourceName> moved = migration.stream()
                .filter(control -> control.authority().side() == Authority.Side.CLICKHOUSE)
                .map(control -> control.table().source())
                .collect(toSet());
        String read = inputs.tables().stream()
                .filter(moved::contains)
                .map(SourceName::toString)
                .collect(joining(", "));
        if (!read.isEmpty()) {
            return Optional.of(new Staleness(
                    true,
                    "It reads " + read + " in Snowflake, and so lacks all that is written in ClickHouse instead."));
        }
        return Optional.ofNullable(inputs.hidden())
                .filter(why -> !moved.isEmpty())
                .map(why -> new Staleness(false, "It may read a table that has left Snowflake. " + why));
    }

    Trouble trouble() {
        return certain
                ? new Trouble("Stale", detail, CURE)
                : new Trouble(
                        "May be stale", detail, "Check what it reads, and restart `thaw run` after a grant. " + CURE);
    }
}
