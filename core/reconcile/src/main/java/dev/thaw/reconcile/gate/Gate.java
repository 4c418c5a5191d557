package dev.thaw.reconcile.gate;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Writers;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.TargetWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Whether a table may be cut over: a pure function of the evidence. Unknown counts as closed. */
public record Gate(List<Condition> conditions) {

    public enum Name {
        ROLES("Roles"),
        BACKFILL("Backfill"),
        EQUAL("Equal"),
        TARGET("Target untouched"),
        SAFE("Safe"),
        DEAD_LETTERS("Dead letters"),
        QUIET("Foreign writes"),
        FRESH("Fresh evidence"),
        LAG("Parity lag"),
        STABLE("Stable"),
        PHASE("Phase");

        final String label;

        Name(String label) {
            this.label = label;
        }
    }

    /** The monitor looks for hazards every few seconds, however short {@code maxLag} is. */
    private static final Duration HAZARDS_KEEP = Duration.ofSeconds(30);

    /**
     * @param known false where the evidence is missing or too old to say
     * @param detail what was seen and, if that is not enough, what to do
     */
    public record Condition(Name name, boolean met, boolean known, String detail) {

        public Condition(Name name, boolean met, String detail) {
            this(name, met, true, detail);
        }
    }

    public static Gate of(Evidence evidence, GateLimits limits) {
        return new Gate(List.of(
                roles(evidence),
                backfill(evidence),
                equal(evidence, limits.maxLag()),
                target(evidence, limits.maxLag()),
                safe(evidence, limits.maxLag()),
                deadLetters(evidence),
                quiet(evidence, limits.quietFor()),
                fresh(evidence, limits.maxLag()),
                lag(evidence, limits.maxLag()),
                stable(evidence, limits),
                phase(evidence.control())));
    }

    public boolean isOpen() {
        return unmet().isEmpty();
    }

    public List<Condition> unmet() {
        return conditions.stream().filter(condition -> !condition.met).toList();
    }

    public Condition condition(Name name) {
        return conditions.stream()
                .filter(condition -> condition.name == name)
                .findAny()
                .orElseThrow();
    }

    public boolean isMet(Name name) {
        return condition(name).met;
    }

    public List<String> reasons() {
        return unmet().stream().map(Condition::detail).toList();
    }

    private static Condition roles(Evidence evidence) {
        List<String> troubles = evidence.troubles();
        return troubles.isEmpty()
                ? met(Name.ROLES, "Every role is working.")
                : unmet(Name.ROLES, String.join(" ", troubles));
    }

    private static Condition backfill(Evidence evidence) {
        boolean done = evidence.control().history().stream()
                .anyMatch(step -> step.transition().to() == Phase.DUAL_WRITE);
        return new Condition(Name.BACKFILL, done, done ? "The backfill is done." : "The backfill is not done.");
    }

    private static Condition equal(Evidence evidence, Duration maxLag) {
        Ledger ledger = evidence.ledger();
        if (ledger.differentMinutes() > 0) {
            Differences differences = Differences.of(ledger);
            String example =
                    ledger.examples().stream().limit(3).map(Difference::symptom).collect(joining("; "));
            String rows = differences.countOfRows() + (example.isEmpty() ? "" : ": " + example);
            return unmet(Name.EQUAL, "The warehouses differ in " + rows + ". " + differences.next());
        }
        if (evidence.unchecked().isPresent()) {
            return unknown(
                    Name.EQUAL,
                    evidence.unchecked().get() + " The rows from before the cutover can no longer be compared."
                            + " Restore the table in Snowflake, or end the migration with `thaw complete`.");
        } else if (evidence.staleness().isPresent()) {
            return unknown(Name.EQUAL, evidence.staleness().get().detail());
        } else if (!ledger.wasComparedWhole()) {
            return unknown(Name.EQUAL, "The warehouses have not been compared yet.");
        } else if (evidence.blindSpot().isPresent()) {
            return unknown(Name.EQUAL, "Either warehouse may have changed since the last comparison.");
        } else if (!evidence.isFresh(maxLag)) {
            return unknown(Name.EQUAL, "The last comparison is too old to say that the warehouses are equal.");
        } else if (!target(evidence, maxLag).met) {
            return unknown(Name.EQUAL, "ClickHouse may have changed since the last comparison.");
        }
        return met(Name.EQUAL, "No minute is different.");
    }

    private static Condition target(Evidence evidence, Duration maxLag) {
        TargetWatch watch = evidence.target()
                .filter(seen -> isWithin(seen.at(), maxLag, evidence))
                .orElse(null);
        if (watch == null) {
            return unknown(Name.TARGET, "sink-clickhouse has not looked lately for changes that it did not make.");
        } else if (watch.problem() != null) {
            return unknown(Name.TARGET, "Thaw cannot watch the target for changes. " + watch.problem());
        } else if (evidence.blindSpot().isPresent()) {
            return unknown(Name.TARGET, "It is not known whether anyone else has changed the target.");
        }
        return evidence.ledger().accountsFor(watch.mark())
                ? met(Name.TARGET, "Only Thaw has changed the target since it was last compared.")
                : unmet(Name.TARGET, watch.cause() + " Wait for the monitor to compare every row.");
    }

    private static Condition safe(Evidence evidence, Duration maxLag) {
        return evidence.hazards()
                .filter(seen -> isWithin(seen.at(), Collections.max(List.of(maxLag, HAZARDS_KEEP)), evidence))
                .filter(seen -> !seen.found().isEmpty() || evidence.blindSpot().isEmpty())
                .map(seen -> seen.found().isEmpty()
                        ? met(Name.SAFE, "No view, policy or topic puts rows at risk.")
                        : unmet(Name.SAFE, String.join(" ", seen.found())))
                .orElse(unknown(Name.SAFE, "It is not known whether a view, policy or topic puts rows at risk."));
    }

    private static boolean isWithin(Instant time, Duration age, Evidence evidence) {
        return time.plus(age).isAfter(evidence.now());
    }

    private static Condition deadLetters(Evidence evidence) {
        long unresolved = evidence.deadLetters();
        if (unresolved == 0) {
            return met(Name.DEAD_LETTERS, "No dead letter is unresolved.");
        }
        long rows = evidence.heldChanges();
        String held = evidence.waitingChanges().isEmpty()
                ? ""
                : " Changes made in Snowflake after the cutover are held"
                        + (rows == 0 ? "" : " (" + Formats.count(rows, "row") + ")")
                        + ": `retry` applies them to ClickHouse, and `dismiss` drops them.";
        return unmet(
                Name.DEAD_LETTERS,
                Formats.count(unresolved, "dead letter") + " to resolve. See `thaw dead-letters list`." + held);
    }

    /** Quiet counts only up to the latest checkpoint, since the bridge has not looked at what came after it. */
    private static Condition quiet(Evidence evidence, Duration quietFor) {
        Optional<String> handover = evidence.relay().flatMap(RelayStatus::waiting);
        if (handover.isPresent()) {
            return unmet(Name.QUIET, handover.get());
        }
        SourceOffset first = evidence.bridge().first();
        Checkpoint checkpoint = evidence.bridge().checkpoint();
        if (first == null || checkpoint == null) {
            return unknown(Name.QUIET, "The bridge has not started to watch for foreign writes.");
        }
        String wanted = Formats.duration(quietFor);
        ForeignWrites foreign = evidence.bridge().foreignWrites();
        Instant last = foreign.last();
        if (last != null && checkpoint.time().isBefore(last.plus(quietFor))) {
            // A mirror may be of a view, to which nobody writes.
            String seen = evidence.authority().hasProducers()
                    ? "Someone wrote straight to Snowflake %s. Move that writer to Kafka."
                    : "Its rows changed in Snowflake %s. To end the mirror, find what changes them and stop that writer.";
            String ago = Formats.duration(Duration.between(last, evidence.now()));
            String key = foreign.key() == null ? "" : " (key " + foreign.key() + ")";
            return unmet(
                    Name.QUIET,
                    seen.formatted(ago + " ago" + key) + " Checkpoints must show " + wanted + " without that.");
        }
        Duration watched = Duration.between(first.time(), checkpoint.time());
        return watched.compareTo(quietFor) < 0
                ? unmet(
                        Name.QUIET,
                        "Watched for foreign writes for " + Formats.duration(watched) + " of " + wanted + ".")
                : met(Name.QUIET, "No foreign write for " + wanted + ".");
    }

    private static Condition fresh(Evidence evidence, Duration maxLag) {
        return evidence.age()
                .map(age -> under(Name.FRESH, "The evidence is " + Formats.duration(age) + " old", age, maxLag))
                .map(seen -> evidence.blindSpot()
                        .filter(why -> seen.met)
                        .map(why -> unknown(Name.FRESH, why))
                        .orElse(seen))
                .orElse(unknown(Name.FRESH, "The monitor has no reading yet."));
    }

    private static Condition lag(Evidence evidence, Duration maxLag) {
        return evidence.lag(maxLag)
                .map(lag -> under(Name.LAG, "Parity lag is " + Formats.duration(lag), lag, maxLag))
                .orElse(unknown(Name.LAG, "Parity lag is not known."));
    }

    private static Condition under(Name name, String seen, Duration value, Duration limit) {
        boolean met = value.compareTo(limit) < 0;
        return new Condition(name, met, seen + (met ? "." : ", and must be under " + Formats.duration(limit) + "."));
    }

    /** Parity counts only up to the latest reading. */
    private static Condition stable(Evidence evidence, GateLimits limits) {
        String wanted = Formats.duration(limits.stableFor());
        Ledger.Proof proof = evidence.ledger().proof();
        Instant since = evidence.ledger().stableSince();
        if (proof == null || !equal(evidence, limits.maxLag()).known) {
            return unknown(Name.STABLE, "It is not known whether parity holds.");
        } else if (since == null) {
            return unmet(Name.STABLE, "Parity has to hold for " + wanted + ".");
        }
        // After a rollback, what held before says nothing about Snowflake.
        Instant from = Collections.max(List.of(since, evidence.control().phaseSince()));
        Duration held = Collections.max(
                List.of(Duration.ZERO, Duration.between(from, proof.checkpoint().time())));
        boolean met = held.compareTo(limits.stableFor()) >= 0;
        return new Condition(
                Name.STABLE,
                met,
                "Parity has held for " + Formats.duration(held) + (met ? "." : " of " + wanted + "."));
    }

    private static Condition phase(TableControl control) {
        if (control.table().writers() == Writers.SNOWFLAKE && !control.phase().isOver()) {
            return unmet(Name.PHASE, "The table is mirrored from Snowflake, and is never cut over.");
        }
        return control.phase() == Phase.BACKFILL || control.phase() == Phase.DUAL_WRITE
                ? met(Name.PHASE, "The table is not cut over yet.")
                : unmet(Name.PHASE, "The table is in " + control.phase() + ".");
    }

    private static Condition met(Name name, String detail) {
        return new Condition(name, true, detail);
    }

    private static Condition unmet(Name name, String detail) {
        return new Condition(name, false, detail);
    }

    private static Condition unknown(Name name, String detail) {
        return new Condition(name, false, false, detail);
    }
}
