package dev.thaw.reconcile.gate;

import dev.thaw.model.control.Authority;
import dev.thaw.model.control.Phase;
import java.util.List;

/** A condition that matters to a table as it now stands, whether or not it has a gate to pass. */
public record Check(Gate.Name name, String label, Mark mark, String detail) {

    public enum Mark {
        MET,
        /** It is not met, and only needs time. */
        WAITING,
        FAILED,
        UNKNOWN
    }

    static List<Check> of(Evidence evidence, Gate gate, Diagnosis diagnosis) {
        return gate.conditions().stream()
                .filter(condition -> matters(condition.name(), evidence))
                .map(condition -> of(condition, evidence, diagnosis))
                .toList();
    }

    private static boolean matters(Gate.Name name, Evidence evidence) {
        Authority authority = evidence.authority();
        return switch (name) {
            case ROLES, DEAD_LETTERS -> true;
            case EQUAL, TARGET, SAFE, FRESH, LAG -> authority.underWay();
            case QUIET, STABLE -> Assessment.hasGate(authority);
            case BACKFILL -> Assessment.hasGate(authority) || evidence.phase() == Phase.BACKFILL;
            case PHASE -> false;
        };
    }

    private static Check of(Gate.Condition condition, Evidence evidence, Diagnosis diagnosis) {
        Gate.Name name = condition.name();
        if (name == Gate.Name.QUIET && condition.met() && diagnosis.isStale()) {
            return new Check(name, name.label, Mark.UNKNOWN, "It is not known whether Snowflake was written lately.");
        } else if (name == Gate.Name.DEAD_LETTERS
                && condition.met()
                && evidence.blindSpot().isPresent()) {
            return new Check(name, name.label, Mark.UNKNOWN, "None so far, but new writes may not have been examined.");
        }
        Mark mark = mark(condition, diagnosis);
        if (name == Gate.Name.EQUAL && mark == Mark.FAILED) {
            return new Check(name, name.label, mark, diagnosis.differences().detail());
        }
        boolean early = name == Gate.Name.TARGET && mark == Mark.WAITING && condition.known();
        return new Check(name, name.label, mark, early ? "The target has not been compared yet." : condition.detail());
    }

    private static Mark mark(Gate.Condition condition, Diagnosis diagnosis) {
        if (condition.met()) {
            return Mark.MET;
        } else if (!condition.known()) {
            return diagnosis.wasCompared() ? Mark.UNKNOWN : Mark.WAITING;
        }
        return switch (condition.name()) {
            case ROLES -> diagnosis.isStarting() ? Mark.WAITING : Mark.FAILED;
            case EQUAL, SAFE, DEAD_LETTERS -> Mark.FAILED;
            case TARGET, FRESH, LAG -> diagnosis.wasCompared() ? Mark.FAILED : Mark.WAITING;
            case BACKFILL, QUIET, STABLE, PHASE -> Mark.WAITING;
        };
    }
}
