package dev.thaw.model.control;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.ControlRecord.Cause;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.control.ControlRecord.RepairRequested;
import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.control.ControlRecord.Revision;
import dev.thaw.model.control.ControlRecord.Transition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the control log says about a table: a pure fold over its entries.
 *
 * @param definitions those that took effect. Each one's number is its place here
 * @param history the transitions that took effect
 */
public record TableControl(
        List<Defined> definitions, List<Step> history, RepairRequests repairs, List<Resolved> resolutions) {
    /** The offset of the latest request of each kind, or -1. Thaw's own are those that no operator made. */
    public record RepairRequests(long operator, long own) {
        static final RepairRequests NONE = new RepairRequests(-1, -1);

        RepairRequests byOperator(long offset) {
            return new RepairRequests(offset, own);
        }

        RepairRequests byThaw(long offset) {
            return new RepairRequests(operator, offset);
        }
    }

    /** @param revision the offset of the transition */
    public record Step(long revision, Transition transition) {}

    public static TableControl of(Defined defined) {
        return new TableControl(List.of(defined), List.of(), RepairRequests.NONE, List.of());
    }

    public TableControl apply(long offset, ControlRecord entry) {
        if (entry instanceof Defined redefined) {
            return redefine(offset, redefined);
        } else if (entry instanceof RepairRequested request) {
            RepairRequests next = request.signature().isBridge() ? repairs.byThaw(offset) : repairs.byOperator(offset);
            return new TableControl(definitions, history, next, resolutions);
        } else if (entry instanceof Resolved resolved) {
            RepairRequests next = resolved.how().equals(Resolved.APPLIED) ? repairs.byOperator(offset) : repairs;
            return new TableControl(definitions, history, next, plus(resolutions, resolved));
        }
        Transition transition = (Transition) entry;
        return transition.basedOn() == revision() && phase().leadsTo(transition.to(), table().writers())
                ? new TableControl(definitions, plus(history, new Step(offset, transition)), repairs, resolutions)
                : this;
    }

    private TableControl redefine(long offset, Defined next) {
        Revision revision = next.revision();
        if (revision != null && !revision.replaces(definitionNumber())) {
            return this;
        }
        // Other columns can make stored rows wrong. One record says both, so that no crash comes between them.
        boolean compares =
                next.is(Cause.REBUILT) || !comparedAmong(next.table()).equals(comparedAmong(table()));
        return new TableControl(
                plus(definitions, next), history, compares ? repairs.byThaw(offset) : repairs, resolutions);
    }

    private static List<Boolean> comparedAmong(Table table) {
        return table.columns().stream()
                .map(column -> !column.lineage().dropped())
                .toList();
    }

    /** The offset of the latest request of either kind, or -1. */
    public long repairRequested() {
        return Math.max(repairs.operator, repairs.own);
    }

    public Defined defined() {
        return definitions.get(definitionNumber());
    }

    public int definitionNumber() {
        return definitions.size() - 1;
    }

    public Instant startedAt() {
        return definitions.get(0).signature().at();
    }

    public boolean wasRebuilt() {
        return definitions.stream().anyMatch(defined -> defined.is(Cause.REBUILT));
    }

    /** Whether the target has been handed to other writers. */
    public boolean isReleased() {
        return defined().is(Cause.RELEASED);
    }

    /** Whether its topics have been removed, or are about to be. */
    public boolean isCleaned() {
        return defined().cleaned();
    }

    /** The next definition, with the same schema, topics and feed. */
    public Defined redefined(Table table, Cause cause, Clock clock) {
        Defined last = defined();
        return new Defined(
                table,
                last.schemaId(),
                last.topicIds(),
                ControlRecord.Signature.now(clock),
                new Revision(definitionNumber(), cause),
                last.feed());
    }

    private static <T> List<T> plus(List<T> list, T item) {
        return Stream.concat(list.stream(), Stream.of(item)).toList();
    }

    public Authority authority() {
        return Authority.of(phase(), table().writers());
    }

    public TargetName target() {
        return defined().target();
    }

    public Table table() {
        return defined().table();
    }

    /** @throws ThawException if the config now names another source for the target */
    public TableControl requireSource(SourceName configured) {
        if (!table().source().equals(configured)) {
            throw ThawException.misconfigured(table().target() + " was set up with the source " + table() + ", not "
                    + configured + ". Put that back in the config.");
        }
        return this;
    }

    public Optional<Step> lastStep() {
        return history.isEmpty() ? Optional.empty() : Optional.of(history.get(history.size() - 1));
    }

    public Phase phase() {
        return lastStep().map(step -> step.transition.to()).orElse(Phase.BACKFILL);
    }

    public long revision() {
        return lastStep().map(Step::revision).orElse(-1L);
    }

    /** The revision of the latest cutover, rolled back or not, or -1. */
    public long lastCutover() {
        return history.stream()
                .filter(step -> step.transition.to() == Phase.CUT_OVER)
                .mapToLong(Step::revision)
                .max()
                .orElse(-1);
    }

    public Instant phaseSince() {
        return lastStep().map(step -> step.transition.signature().at()).orElse(startedAt());
    }

    /** Whether the Snowflake sink is to stay in front of the marker of the cutover with this revision. */
    public boolean stopsSnowflakeAt(long markedRevision) {
        return phase() == Phase.COMPLETE || (phase() == Phase.CUT_OVER && revision() == markedRevision);
    }

    public Set<Long> resolvedDeadLetters() {
        return offsets(resolutions.stream());
    }

    /** The dead letters that were resolved in this way, whatever else was done with them. */
    public Set<Long> deadLettersThatWere(String how) {
        return offsets(resolutions.stream().filter(resolved -> resolved.how().equals(how)));
    }

    private static Set<Long> offsets(Stream<Resolved> resolutions) {
        return resolutions.flatMap(resolved -> resolved.offsets().stream()).collect(Collectors.toSet());
    }
}
