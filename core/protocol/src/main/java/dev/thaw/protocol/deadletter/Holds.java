package dev.thaw.protocol.deadletter;

import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.version.Checkpoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The changes that are held under the cutover that stands, oldest first, and what the operator has done with them. */
public record Holds(List<HeldChanges> all, Set<Long> applied, Set<Long> restored) {

    public static final Holds NONE = new Holds(List.of(), Set.of(), Set.of());

    /** Where Snowflake decides the rows, its table counts as it is, and nothing is set aside. */
    public static Holds of(TableControl control, List<HeldChanges> held) {
        if (!control.authority().holdsSnowflakeChanges()) {
            return NONE;
        }
        return new Holds(
                        held,
                        control.deadLettersThatWere(Resolved.APPLIED),
                        control.deadLettersThatWere(Resolved.RESTORED))
                .only(held.stream().filter(one -> one.hold().cutover() == control.lastCutover()));
    }

    /** Leaves out what the bridge held after a checkpoint. */
    public Holds upTo(Checkpoint checkpoint) {
        return only(all.stream().filter(one -> one.hold().checkpoint() <= checkpoint.number()));
    }

    /** The changes that Snowflake has and ClickHouse is not to get, whether they still wait or were dismissed. */
    public List<HeldChanges> withheld() {
        return all.stream().filter(this::isWithheld).toList();
    }

    public boolean isWithheld(HeldChanges one) {
        return !applied.contains(one.id()) && !restored.contains(one.id());
    }

    /** The latest withheld change after which Snowflake cannot say what its rows were. */
    public Optional<HeldChanges> lastUnknown() {
        return withheld().stream()
                .filter(one -> one.hold().extent() == Hold.Extent.UNKNOWN)
                .reduce((earlier, later) -> later);
    }

    /** The changes up to the first that is withheld and not listed. The lists after it start from rows that ClickHouse never had. */
    public Holds beforeFirstUnlisted() {
        return only(all.stream().takeWhile(one -> one.isListed() || !isWithheld(one)));
    }

    /** The withheld changes that {@link #beforeFirstUnlisted} leaves out. */
    public List<HeldChanges> fromFirstUnlisted() {
        return withheld().stream().dropWhile(HeldChanges::isListed).toList();
    }

    private Holds only(Stream<HeldChanges> some) {
        return new Holds(some.toList(), applied, restored);
    }
}
