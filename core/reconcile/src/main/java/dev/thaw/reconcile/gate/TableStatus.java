package dev.thaw.reconcile.gate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.thaw.model.Formats;
import dev.thaw.model.control.Authority;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.protocol.progress.Health;
import dev.thaw.protocol.progress.RelayProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table at a glance, as {@code status --json} prints it.
 *
 * @param mirrored whether its writers stay on Snowflake, so that it is never cut over
 */
public record TableStatus(
        String source,
        String target,
        boolean mirrored,
        Phase phase,
        Instant phaseSince,
        GateStatus gate,
        @JsonUnwrapped Work work,
        @JsonUnwrapped Parity parity,
        @JsonUnwrapped Counts counts,
        @JsonUnwrapped Details details,
        @Nullable String error,
        @JsonUnwrapped Assessment assessment)
        implements TableReport {

    /** A producer that flips may leave records to forward for this long after the seal. */
    private static final Duration FLIP = Duration.ofSeconds(3);

    private static final Duration RECENTLY = Duration.ofMinutes(10);

    public record GateStatus(boolean open, List<String> reasons, List<Gate.Condition> conditions) {}

    /** Each is null unless the table has one under way. */
    public record Work(
            @Nullable Backfill backfill,
            @Nullable RelayStatus relay,
            @Nullable RebuildStatus rebuild) {}

    /**
     * @param parityLagSeconds null while it is not known
     * @param differentRows the fewest that differ. It is exact while no more than 100 minutes do
     * @param unchecked why Snowflake can no longer vouch for the rows from before the cutover
     */
    public record Parity(
            @Nullable Double parityLagSeconds,
            long differentMinutes,
            long differentRows,
            @Nullable String unchecked) {}

    /** @param heldChanges rows changed in Snowflake after the cutover that wait for the operator */
    public record Counts(long deadLetters, long heldChanges, ForeignWrites foreignWrites, long forwardedRecords) {}

    /**
     * The lists that a line in an overview does not show.
     *
     * @param notes things worth knowing that do not close the gate
     * @param remarks risks that are allowed, which other tables may share
     */
    public record Details(
            List<RoleStatus> roles,
            List<MinuteStatus> minutes,
            List<Difference> differences,
            List<String> notes,
            List<String> remarks) {
        public static final Details NONE = new Details(List.of(), List.of(), List.of(), List.of(), List.of());
    }

    /** @param total Snowflake's estimate, or 0 while there is none, as for a view */
    public record Backfill(long rows, long total, @Nullable Long secondsLeft) {
        public String withBar() {
            return total == 0 ? toString() : Formats.bar(rows, total) + " " + this;
        }

        public String count() {
            return total == 0
                    ? Formats.count(rows, "row") + " so far"
                    : Formats.number(rows) + " of " + Formats.count(total, "row");
        }

        @Override
        public String toString() {
            if (total == 0 && rows == 0) {
                return "Waiting for the snapshot";
            }
            return count()
                    + (secondsLeft == null ? "" : ", " + Formats.duration(Duration.ofSeconds(secondsLeft)) + " left");
        }
    }

    public record RoleStatus(
            RoleName role, boolean running, @Nullable String problem) {}

    /**
     * @param minute null for rows without an event time
     * @param verdict {@code equal}, {@code pending}, {@code different} or {@code unknown}
     */
    public record MinuteStatus(
            @Nullable Instant minute,
            long kafka,
            @Nullable Long snowflake,
            @Nullable Long clickhouse,
            String verdict) {

        /** A difference stands until it is mended, but equality lasts only while it is watched. */
        MinuteStatus inDoubt() {
            return verdict.equals("equal") ? new MinuteStatus(minute, kafka, snowflake, clickhouse, "unknown") : this;
        }
    }

    public static TableStatus of(Evidence evidence, GateLimits limits) {
        TableControl control = evidence.control();
        Gate gate = Gate.of(evidence, limits);
        return new TableStatus(
                control.table().source().toString(),
                control.target().toString(),
                control.table().writers() == Writers.SNOWFLAKE,
                control.phase(),
                control.phaseSince(),
                new GateStatus(gate.isOpen(), gate.reasons(), gate.conditions()),
                work(evidence),
                parity(evidence, limits),
                new Counts(
                        evidence.deadLetters(),
                        evidence.heldChanges(),
                        evidence.bridge().foreignWrites(),
                        evidence.forwardedRecords()),
                details(evidence, gate),
                evidence.fault().orElse(null),
                Assessment.of(evidence, gate, limits));
    }

    private static Work work(Evidence evidence) {
        return new Work(
                backfill(evidence),
                evidence.relay().map(RelayStatus::of).orElse(null),
                evidence.rebuild()
                        .map(found -> RebuildStatus.of(found, evidence.now()))
                        .orElse(null));
    }

    private static Parity parity(Evidence evidence, GateLimits limits) {
        return new Parity(
                evidence.lag(limits.maxLag())
                        .filter(lag -> evidence.authority().underWay())
                        .map(lag -> lag.toMillis() / 1000.0)
                        .orElse(null),
                evidence.ledger().differentMinutes(),
                Differences.of(evidence.ledger()).rows(),
                evidence.unchecked().orElse(null));
    }

    private static Details details(Evidence evidence, Gate gate) {
        Ledger ledger = evidence.ledger();
        boolean vouched = gate.isMet(Gate.Name.FRESH)
                && gate.isMet(Gate.Name.TARGET)
                && evidence.unchecked().isEmpty()
                && evidence.staleness().isEmpty();
        return new Details(
                Stream.of(RoleName.values())
                        .filter(evidence::needs)
                        .map(role -> role(evidence, role))
                        .toList(),
                ledger.latest().stream()
                        .map(minute -> minute(ledger, minute))
                        .map(minute -> vouched ? minute : minute.inDoubt())
                        .toList(),
                ledger.examples(),
                notes(evidence),
                evidence.authority().underWay() ? evidence.remarks() : List.of());
    }

    /** Without the lists that a line in an overview does not show. */
    public TableStatus brief() {
        return new TableStatus(
                source,
                target,
                mirrored,
                phase,
                phaseSince,
                new GateStatus(gate.open, List.of(), List.of()),
                work,
                parity,
                counts,
                Details.NONE,
                error,
                new Assessment(
                        assessment.state(),
                        assessment.summary(),
                        assessment.progress(),
                        assessment.troubles(),
                        List.of(),
                        assessment.next()));
    }

    /** Whether the table has yet to pass its gate. */
    public boolean isBeforeCutover() {
        return Assessment.hasGate(Authority.of(phase, mirrored ? Writers.SNOWFLAKE : Writers.KAFKA));
    }

    static @Nullable Backfill backfill(Evidence evidence) {
        if (evidence.phase() != Phase.BACKFILL) {
            return null;
        }
        BridgeProgress bridge = evidence.bridge();
        BridgeProgress.Window window = bridge.checkpoint() == null ? bridge.window() : null;
        long total = window == null
                ? bridge.shippedRows()
                : window.total() == 0 ? 0 : Math.max(bridge.shippedRows(), window.total());
        long rows = window == null ? bridge.shippedRows() : window.done();
        Instant start = window != null
                ? window.startedAt()
                : bridge.first() != null ? bridge.first().time() : null;
        if (start == null || rows == 0 || total == 0) {
            return new Backfill(rows, total, null);
        }
        return new Backfill(rows, total, Duration.between(start, evidence.now()).toSeconds() * (total - rows) / rows);
    }

    private static RoleStatus role(Evidence evidence, RoleName role) {
        Health health = evidence.health().get(role);
        boolean running = evidence.isRunning(role);
        return new RoleStatus(role, running, health != null && running ? health.problem() : null);
    }

    private static MinuteStatus minute(Ledger ledger, Ledger.Minute minute) {
        return new MinuteStatus(
                Minutes.startIfAny(minute.minute()),
                minute.kafka(),
                minute.snowflake(),
                minute.clickhouse(),
                ledger.verdict(minute).name().toLowerCase(Locale.ROOT));
    }

    private static List<String> notes(Evidence evidence) {
        List<String> notes = new ArrayList<>();
        Optional.ofNullable(evidence.bridge().notice()).ifPresent(notes::add);
        evidence.relay().map(RelayProgress::overlap).ifPresent(notes::add);
        evidence.forwarder().ifPresent(forwarder -> {
            Instant last = forwarder.lastRecordAt();
            if (last != null
                    && last.isAfter(forwarder.sealedAt().plus(FLIP))
                    && last.plus(RECENTLY).isAfter(evidence.now())) {
                notes.add("A producer has not flipped, and still writes to the dual topic ("
                        + Formats.count(forwarder.records(), "record") + " forwarded, the last "
                        + Formats.duration(Duration.between(last, evidence.now()))
                        + " ago). Nothing is lost while the forwarder runs.");
            }
        });
        return notes;
    }
}
