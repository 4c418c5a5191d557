package dev.thaw.reconcile.gate;

import dev.thaw.model.Formats;
import dev.thaw.model.control.Authority;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.Phase;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The one account of how a table is doing and what to do next. The page, {@code status} and the metrics only show it.
 *
 * @param summary the state in a few words
 * @param progress how far the backfill is, and after it what the comparison says
 * @param troubles the most pressing first
 */
public record Assessment(
        State state, String summary, String progress, List<Trouble> troubles, List<Check> checks, String next) {

    public enum State {
        /** Something is known to be wrong. */
        TROUBLED,
        /** Nothing is known to be wrong, but the evidence cannot say that all is well. */
        UNKNOWN,
        /** It only needs time. */
        WAITING,
        /** Its gate is open. */
        READY,
        /** It is equal, and has no gate to pass. */
        HEALTHY,
        ENDED
    }

    static Assessment of(Evidence evidence, Gate gate, GateLimits limits) {
        if (evidence.fault().isPresent()) {
            return unreadable(evidence.fault().get());
        }
        Diagnosis diagnosis = new Diagnosis(evidence, gate);
        List<Check> checks = Check.of(evidence, gate, diagnosis);
        String progress = progress(evidence, gate, diagnosis, limits.maxLag());
        List<Trouble> faults = diagnosis.faults();
        List<Trouble> troubles =
                Stream.concat(faults.stream(), diagnosis.doubts().stream()).toList();
        if (!troubles.isEmpty()) {
            String others = troubles.size() > 1 ? ", and " + Formats.count(troubles.size() - 1, "other trouble") : "";
            String summary = troubles.get(0).summary() + others;
            State state = faults.isEmpty() ? State.UNKNOWN : State.TROUBLED;
            return new Assessment(
                    state, summary, progress, troubles, checks, troubles.get(0).next());
        }
        Outlook outlook = outlook(evidence, checks);
        return new Assessment(outlook.state, outlook.summary, progress, List.of(), checks, outlook.next);
    }

    static Assessment unreadable(String error) {
        Trouble trouble = Trouble.of("Cannot be read", error, "Run `thaw check`.");
        return new Assessment(
                State.TROUBLED, trouble.summary(), "Unknown", List.of(trouble), List.of(), trouble.next());
    }

    static boolean hasGate(Authority authority) {
        return authority.underWay() && authority.hasProducers() && authority.side() == Authority.Side.SNOWFLAKE;
    }

    private record Outlook(State state, String summary, String next) {}

    /** What lies ahead of a table that has no trouble. */
    private static Outlook outlook(Evidence evidence, List<Check> checks) {
        Authority authority = evidence.authority();
        List<Check> unmet =
                checks.stream().filter(check -> check.mark() != Check.Mark.MET).toList();
        if (!authority.underWay()) {
            return new Outlook(
                    State.ENDED,
                    "Ended",
                    evidence.phase() == Phase.COMPLETE && !evidence.control().isReleased()
                            ? "The migration has ended. Run `thaw release` when the table is to have other writers than Thaw."
                            : "The migration has ended. Its record lists what is left to remove.");
        } else if (evidence.phase() == Phase.BACKFILL) {
            return new Outlook(State.WAITING, "Copying", "Wait for the backfill.");
        } else if (hasGate(authority)) {
            return unmet.isEmpty()
                    ? new Outlook(State.READY, "Gate open", "Run `thaw cutover`.")
                    : new Outlook(
                            State.WAITING,
                            "Gate closed, " + awaited(unmet.get(0)),
                            "Wait for the gate. " + unmet.get(0).detail());
        } else if (!unmet.isEmpty()) {
            return new Outlook(
                    State.WAITING,
                    "Being checked",
                    "Wait for the monitor. " + unmet.get(0).detail());
        }
        return new Outlook(
                State.HEALTHY,
                "Healthy",
                authority.hasProducers()
                        ? "Move the readers to ClickHouse, then run `thaw complete`. To go back, run `thaw rollback`."
                        : "Nothing: the table is mirrored. `thaw complete` ends that.");
    }

    private static String awaited(Check check) {
        return switch (check.name()) {
            case QUIET -> "until Snowflake is quiet";
            case STABLE -> "until parity has held";
            default -> "until it is checked";
        };
    }

    private static String progress(Evidence evidence, Gate gate, Diagnosis diagnosis, Duration maxLag) {
        TableStatus.Backfill backfill = TableStatus.backfill(evidence);
        if (backfill != null) {
            return backfill.toString();
        } else if (!evidence.authority().underWay()) {
            return "No longer compared";
        } else if (evidence.staleness().filter(Staleness::certain).isPresent()) {
            return "Stale";
        }
        Gate.Condition equal = gate.condition(Gate.Name.EQUAL);
        String lag = evidence.lag(maxLag).map(Formats::duration).orElse("unknown");
        if (equal.known()) {
            return (equal.met() ? "Equal" : "Different") + ", lag " + lag;
        }
        return diagnosis.wasCompared() ? "Parity unknown, lag " + lag : "Not compared yet";
    }
}
