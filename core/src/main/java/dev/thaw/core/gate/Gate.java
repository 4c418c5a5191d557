package dev.thaw.core.gate;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.Words;
import dev.thaw.core.config.Config.GateLimits;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.Moment;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.parity.Ledger;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.core.table.Writers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Whether a table may be cut over: a pure function of the evidence. Unknown counts as closed. */
public record Gate(List<Condition> conditions) {

    public enum Name {
        ROLES,
        BACKFILL,
        EQUAL,
        DEAD_LETTERS,
        QUIET,
        FRESH,
        LAG,
        STABLE,
        PHASE
    }

    /** @param detail what was seen and, if that is not enough, what to do */
    public record Condition(Name name, boolean met, String detail) {}

    public static Gate of(Evidence evidence, GateLimits limits) {
        return new Gate(List.of(
                roles(evidence),
                backfill(evidence),
                equal(evidence.ledger()),
                deadLetters(evidence.deadLetters()),
                quiet(evidence, limits.quietFor()),
                fresh(evidence, limits.maxLag()),
                lag(evidence, limits.maxLag()),
                stable(evidence, limits.stableFor()),
                phase(evidence.control())));
    }

    public boolean isOpen() {
        return unmet().isEmpty();
    }

    public List<Condition> unmet() {
        return conditions.stream().filter(condition -> !condition.met).toList();
    }

    public List<String> reasons() {
        return unmet().stream().map(Condition::detail).toList();
    }

    private static Condition roles(Evidence evidence) {
        List<String> troubles = evidence.troubles();
        return new Condition(
                Name.ROLES,
                troubles.isEmpty(),
                troubles.isEmpty() ? "Every role is working." : String.join(" ", troubles));
    }

    private static Condition backfill(Evidence evidence) {
        boolean done = evidence.control().history().stream()
                .anyMatch(step -> step.transition().to() == Phase.DUAL_WRITE);
        return new Condition(Name.BACKFILL, done, done ? "The backfill is done." : "The backfill is not done.");
    }

    private static Condition equal(Ledger ledger) {
        if (ledger.differentMinutes() > 0) {
            String example = ledger.different().stream()
                    .flatMap(different -> different.finding().examples().stream())
                    .limit(3)
                    .map(Difference::toString)
                    .collect(joining("; "));
            return new Condition(
                    Name.EQUAL,
                    false,
                    "The warehouses differ in " + Words.count(ledger.differentMinutes(), "minute")
                            + (example.isEmpty() ? "" : ": " + example) + ". Run `thaw verify`, then `thaw repair`.");
        }
        Ledger.Proof proof = ledger.proof();
        boolean compared = proof != null && proof.wholeAt() != null;
        return new Condition(
                Name.EQUAL,
                compared,
                compared ? "No minute is different." : "The warehouses have not been compared yet.");
    }

    private static Condition deadLetters(long unresolved) {
        return new Condition(
                Name.DEAD_LETTERS,
                unresolved == 0,
                unresolved == 0
                        ? "No dead letter is unresolved."
                        : Words.count(unresolved, "dead letter") + " to resolve. See `thaw dead-letters list`.");
    }

    private static Condition quiet(Evidence evidence, Duration quietFor) {
        Moment first = evidence.bridge().first();
        if (evidence.control().table().writers() == Writers.SNOWFLAKE) {
            return new Condition(Name.QUIET, true, "Writes in Snowflake are expected.");
        }
        if (first == null) {
            return new Condition(Name.QUIET, false, "The bridge has not started to watch for foreign writes.");
        }
        Optional<String> seen = sighted(evidence, evidence.bridge().foreignWrites(), quietFor)
                .map(when -> "Someone wrote straight to Snowflake " + when + ". Move that writer to Kafka.")
                .or(() -> sighted(evidence, evidence.bridge().strayRows(), quietFor)
                        .map(when -> "A producer changed a sorting column without sending the old row " + when
                                + ". Make it call update(old, new)."));
        if (seen.isPresent()) {
            return new Condition(
                    Name.QUIET,
                    false,
                    seen.get() + " Checkpoints must show " + Words.duration(quietFor) + " without that.");
        }
        Duration watched = Duration.between(first.time(), evidence.now());
        return watched.compareTo(quietFor) < 0
                ? new Condition(
                        Name.QUIET,
                        false,
                        "Watched for foreign writes for " + Words.duration(watched) + " of " + Words.duration(quietFor)
                                + ".")
                : new Condition(Name.QUIET, true, "No foreign write for " + Words.duration(quietFor) + ".");
    }

    /** Quiet counts only up to the latest checkpoint, since the bridge has not looked at what came after it. */
    private static Optional<String> sighted(Evidence evidence, Sightings sightings, Duration within) {
        Instant last = sightings.last();
        Checkpoint checkpoint = evidence.bridge().checkpoint();
        if (last == null || (checkpoint != null && !checkpoint.time().isBefore(last.plus(within)))) {
            return Optional.empty();
        }
        return Optional.of(Words.duration(Duration.between(last, evidence.now())) + " ago"
                + (sightings.key() == null ? "" : " (key " + sightings.key() + ")"));
    }

    private static Condition fresh(Evidence evidence, Duration maxLag) {
        Ledger.Proof proof = evidence.ledger().proof();
        if (proof == null) {
            return new Condition(Name.FRESH, false, "The monitor has no reading yet.");
        }
        Duration age = Duration.between(proof.checkpoint().time(), evidence.now());
        return under(Name.FRESH, "The evidence is " + Words.duration(age) + " old", age, maxLag);
    }

    private static Condition lag(Evidence evidence, Duration maxLag) {
        if (evidence.ledger().proof() == null) {
            return new Condition(Name.LAG, false, "Parity lag is not known yet.");
        }
        Duration lag = evidence.ledger().lag(evidence.now());
        return under(Name.LAG, "Parity lag is " + Words.duration(lag), lag, maxLag);
    }

    private static Condition under(Name name, String seen, Duration value, Duration limit) {
        boolean met = value.compareTo(limit) < 0;
        return new Condition(name, met, seen + (met ? "." : ", and must be under " + Words.duration(limit) + "."));
    }

    private static Condition stable(Evidence evidence, Duration stableFor) {
        Instant since = evidence.ledger().stableSince();
        if (since == null) {
            return new Condition(Name.STABLE, false, "Parity has to hold for " + Words.duration(stableFor) + ".");
        }
        // After a rollback, what held before says nothing about Snowflake.
        Duration held = Duration.between(
                Collections.max(List.of(since, evidence.control().phaseSince())), evidence.now());
        boolean met = held.compareTo(stableFor) >= 0;
        return new Condition(
                Name.STABLE,
                met,
                "Parity has held for " + Words.duration(held) + (met ? "." : " of " + Words.duration(stableFor) + "."));
    }

    private static Condition phase(TableControl control) {
        if (control.table().writers() == Writers.SNOWFLAKE && !control.phase().isOver()) {
            return new Condition(Name.PHASE, false, "The table is mirrored from Snowflake, and is never cut over.");
        }
        boolean before = control.phase() == Phase.BACKFILL || control.phase() == Phase.DUAL_WRITE;
        return new Condition(
                Name.PHASE,
                before,
                before ? "The table is not cut over yet." : "The table is in " + control.phase() + ".");
    }
}
