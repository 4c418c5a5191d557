package dev.thaw.reconcile.gate;

import dev.thaw.model.Formats;
import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.TargetWatch;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells the unmet conditions that need the operator from those that only need time. A cause comes before its effects,
 * and effects that add nothing to it are left out.
 */
record Diagnosis(Evidence evidence, Gate gate) {
    private static final String CHECK_WAREHOUSES = "Check Kafka, ClickHouse and Snowflake, with `thaw check`.";
    private static final Pattern QUOTED_ERROR = Pattern.compile(" is waiting: (ClickHouse|Snowflake): ");

    /** Until everything has been compared once, it is normal that little is known. */
    boolean wasCompared() {
        return evidence.ledger().wasComparedWhole();
    }

    boolean isStale() {
        return wasCompared() && !gate.isMet(Gate.Name.FRESH);
    }

    /** Whether all that keeps the roles from working is that their process has only just started. */
    boolean isStarting() {
        return evidence.troubles().equals(List.of(Health.STARTING));
    }

    /** What is known to be wrong. */
    List<Trouble> faults() {
        List<Trouble> faults = new ArrayList<>(evidence.troubles().stream()
                .filter(message -> !message.equals(Health.STARTING))
                .map(Diagnosis::ofRole)
                .toList());
        boolean underWay = evidence.authority().underWay();
        evidence.staleness().filter(Staleness::certain).map(Staleness::trouble).ifPresent(faults::add);
        if (underWay && evidence.ledger().differentMinutes() > 0) {
            faults.add(differences());
        }
        if (underWay && wasCompared() && fails(Gate.Name.TARGET)) {
            faults.add(of(Gate.Name.TARGET, "ClickHouse may have changed", "Wait for the next comparison."));
        }
        if (evidence.deadLetters() > 0) {
            faults.add(deadLetters());
        }
        if (underWay && fails(Gate.Name.SAFE)) {
            evidence.hazards().map(Hazards::found).orElse(List.of()).stream()
                    .map(hazard -> Trouble.of("Rows are at risk", hazard, "Run `thaw check`."))
                    .forEach(faults::add);
        }
        if (underWay
                && wasCompared()
                && fails(Gate.Name.LAG)
                && evidence.troubles().isEmpty()) {
            faults.add(of(
                    Gate.Name.LAG,
                    "Lagging",
                    "Wait for the sinks to catch up. If the lag keeps growing, run `thaw check`."));
        }
        return faults;
    }

    /** What Thaw should know by now, and does not. */
    List<Trouble> doubts() {
        if (!evidence.authority().underWay()) {
            return List.of();
        }
        List<Trouble> doubts = new ArrayList<>();
        if (isStarting()) {
            doubts.add(Trouble.STARTING);
        }
        evidence.staleness()
                .filter(stale -> !stale.certain())
                .map(Staleness::trouble)
                .ifPresent(doubts::add);
        if (evidence.unchecked().isPresent()) {
            doubts.add(Trouble.of(
                    "Older rows cannot be checked",
                    evidence.ledger().differentMinutes() > 0
                            ? evidence.unchecked().get()
                            : gate.condition(Gate.Name.EQUAL).detail(),
                    "Restore the table in Snowflake."));
        }
        if (!evidence.troubles().isEmpty()) {
            return doubts;
        }
        if (isStale()) {
            doubts.add(0, of(Gate.Name.FRESH, "No fresh evidence", CHECK_WAREHOUSES));
            return doubts;
        }
        boolean cannotWatch = evidence.target().map(TargetWatch::problem).isPresent();
        if ((wasCompared() || cannotWatch) && !gate.condition(Gate.Name.TARGET).known()) {
            doubts.add(of(Gate.Name.TARGET, "ClickHouse is not watched", CHECK_WAREHOUSES));
        }
        if (wasCompared() && !gate.condition(Gate.Name.SAFE).known()) {
            doubts.add(of(Gate.Name.SAFE, "Risks are not watched", CHECK_WAREHOUSES));
        }
        return doubts;
    }

    private boolean fails(Gate.Name name) {
        return gate.condition(name).known() && !gate.isMet(name);
    }

    private Trouble of(Gate.Name name, String summary, String otherwise) {
        return Trouble.of(summary, gate.condition(name).detail(), otherwise);
    }

    private static Trouble ofRole(String message) {
        String role = Stream.of(RoleName.values())
                .map(RoleName::toString)
                .filter(message::startsWith)
                .findAny()
                .orElse("Thaw");
        Matcher quoted = QUOTED_ERROR.matcher(message);
        String step = quoted.find()
                ? "Mend what " + quoted.group(1) + " reports: `thaw check` may say how. The role tries again by itself."
                : "Run `thaw check`, and read the log of the process that runs " + role + ". It tries again by itself.";
        String state = message.startsWith(role + " is not running") ? " is not running" : " is waiting";
        return Trouble.of(role + state, message, step);
    }

    Trouble differences() {
        return Differences.of(evidence.ledger()).trouble(evidence.table());
    }

    private Trouble deadLetters() {
        String letters = Formats.count(evidence.deadLetters(), "dead letter");
        if (evidence.waitingChanges().isEmpty()) {
            return new Trouble(
                    letters, letters + " to resolve.", "Run `thaw dead-letters list`, then retry or dismiss them.");
        }
        long rows = evidence.heldChanges();
        return new Trouble(
                rows == 0 ? "Changes are held" : Formats.count(rows, "held change"),
                "Snowflake was changed after the cutover" + (rows == 0 ? "" : ", in " + Formats.count(rows, "row"))
                        + ". ClickHouse is untouched, and there " + (evidence.deadLetters() == 1 ? "is " : "are ")
                        + letters + " to resolve.",
                "Run `thaw dead-letters list`. Then `thaw dead-letters retry` applies the changes to ClickHouse, and"
                        + " `thaw dead-letters dismiss` drops them.");
    }
}
