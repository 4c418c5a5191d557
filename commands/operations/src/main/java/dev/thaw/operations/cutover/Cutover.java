package dev.thaw.operations.cutover;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.MirroredViews;
import dev.thaw.operations.Suites;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.WaitLimit;
import dev.thaw.operations.init.JsonFidelity;
import dev.thaw.operations.verify.Verification;
import dev.thaw.protocol.progress.ForwarderProgress;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.protocol.progress.SnowflakeProgress;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.reconcile.hazard.HazardFinder;
import dev.thaw.reconcile.hazard.PolicyAuditor;
import dev.thaw.reconcile.hazard.ViewAuditor;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import dev.thaw.snowflake.SourceWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * {@code cutover}: proves each table, and then flips each whose gate is still open with one control record. The roles do the
 * rest, so a run that is killed leaves each table in one phase or the other, and the next run finishes the job.
 */
public final class Cutover {
    /** Conditions that a healthy table meets within moments, so they are waited for even without {@code --wait}. */
    private static final Set<Gate.Name> PASSING =
            EnumSet.of(Gate.Name.FRESH, Gate.Name.LAG, Gate.Name.STABLE, Gate.Name.QUIET, Gate.Name.TARGET);

    private static final Duration SHORT_WAIT = Duration.ofSeconds(15);
    private static final Duration CATCH_UP = Duration.ofMinutes(2);
    private static final Duration LANDING = Duration.ofSeconds(3);

    private final Context context;
    private final Hooks hooks;
    private final TableResults<Table> tables;
    private final @Nullable Duration wait;
    private final @Nullable String force;
    private @Nullable MirroredViews views;

    /**
     * @param landedRows how many reached ClickHouse in the seconds after the flip
     * @param warnings about mirrored views of the table
     */
    public record Outcome(
            String source,
            Phase phase,
            List<String> evidence,
            long landedRows,
            boolean producersOnMain,
            List<String> warnings) {
        public String summary() {
            String landing = landedRows == 0
                    ? "No new row has landed in ClickHouse yet. If producers are running, see `thaw status`."
                    : "New rows are landing in ClickHouse (" + Formats.number(landedRows) + " so far)"
                            + (producersOnMain ? ", from the main topic." : ", some through the forwarder.");
            return source + " is in " + phase + ". " + landing
                    + warnings.stream().map(" "::concat).collect(joining());
        }
    }

    /** A table as it was checked, and what was seen. */
    private record Proof(TableControl checked, List<String> evidence) {
        Table table() {
            return checked.table();
        }

        boolean isPending() {
            return checked.phase() != Phase.CUT_OVER;
        }
    }

    /** @param force the reason to go on with a closed gate */
    public Cutover(Context context, TableResults<Table> tables, @Nullable Duration wait, @Nullable String force) {
        this.context = context;
        this.hooks = new Hooks(context.directory(), context.environment(), context.progress());
        this.tables = tables;
        this.wait = wait;
        this.force = force;
    }

    /** What the operator should know before agreeing: which mirrored views will freeze. */
    public List<String> warnings() {
        return tables.results().stream()
                .flatMap(table -> warningsFor(table).stream())
                .toList();
    }

    private List<String> warningsFor(Table table) {
        if (views == null) {
            views = force == null ? MirroredViews.lookUp(context, "cutover") : MirroredViews.recorded(context);
        }
        return views.warningsFor(table);
    }

    /** Makes every check but the hooks, changes nothing, and lists what a real run would do. */
    public TableResults<List<String>> dryRun() {
        TableResults<Proof> ready = passGates();
        List<String> suites = passSuites(pending(ready));
        return ready.then(Proof::table, proof -> prove(proof, suites)).then(Proof::table, proof -> {
            Table table = proof.table();
            List<String> steps = new ArrayList<>();
            if (proof.isPending()) {
                recheck(proof).forEach(line -> steps.add("Checked " + table + ": " + line));
                steps.add("Would flip " + table + ": producers move to "
                        + context.topics(table).main() + ", and Snowflake gets no more rows.");
                steps.addAll(warningsFor(table));
            }
            return steps;
        });
    }

    public TableResults<Outcome> run() {
        TableResults<Proof> ready = passGates();
        List<Table> pending = pending(ready);
        if (!pending.isEmpty()) {
            hooks.run(context.config().hooks().beforeCutover(), pending).ifPresent(failure -> {
                throw ThawException.refused(failure + " Nothing was cut over.");
            });
        }
        List<String> suites = passSuites(pending);
        TableResults<Evidence> flipped = ready.then(Proof::table, proof -> prove(proof, suites))
                .then(Proof::table, this::flip)
                .then(table -> table, this::awaitFlip);
        WaitLimit landing = context.upTo(LANDING);
        TableResults<Outcome> outcomes = flipped.then(Evidence::table, evidence -> landing(evidence, landing));
        List<Table> done = flipped.results().stream().map(Evidence::table).toList();
        if (!done.isEmpty()) {
            hooks.run(context.config().hooks().afterCutover(), done).ifPresent(failure -> {
                outcomes.failures().forEach(other -> context.say(other.error()));
                throw ThawException.refused(failure
                        + " The cutover stands. Run `thaw cutover` again to repeat the hooks, or `thaw rollback`.");
            });
        }
        return outcomes;
    }

    private TableResults<Proof> passGates() {
        WaitLimit forAll = forGate();
        return tables.then(table -> table, table -> {
            TableControl control = context.control(table);
            boolean done = control.phase() == Phase.CUT_OVER;
            return new Proof(done ? control : awaitGate(table, forAll).control(), List.of());
        });
    }

    private static List<Table> pending(TableResults<Proof> ready) {
        return ready.results().stream()
                .filter(Proof::isPending)
                .map(Proof::table)
                .toList();
    }

    private WaitLimit forGate() {
        return wait == null ? context.whileWorking(SHORT_WAIT) : context.upTo(wait);
    }

    private WaitLimit forRoles() {
        return wait == null ? context.whileWorking(CATCH_UP) : context.upTo(Collections.max(List.of(wait, CATCH_UP)));
    }

    private Table flip(Proof proof) {
        if (proof.isPending()) {
            context.controlLog().transition(proof.checked, Phase.CUT_OVER, recheck(proof), force);
            context.say(proof.table() + " is cut over.");
        }
        new InsertGuard(context, proof.table()).raise();
        return proof.table();
    }

    /** Hooks and comparisons, of other tables too, can take hours. So the gate is asked again, on a new look at the target. */
    private List<String> recheck(Proof proof) {
        Table table = proof.table();
        List<String> evidence = new ArrayList<>(proof.evidence);
        if (force == null) {
            examineSnowflake(table);
            evidence.add("Snowflake accepts the sink's writes, so a rollback is possible.");
            try (ClickHouse clickhouse = context.clickhouse("cutover")) {
                new HazardFinder(
                                clickhouse,
                                context.kafka(),
                                context.topics(table),
                                context.policyAuditor(table),
                                new ViewAuditor(context.clock()))
                        .look(context.clock().instant(), () -> context.snowflake("cutover"));
            }
            long looks = looks(context.evidence(table));
            // The first of them may have begun already.
            context.await(table, forRoles(), "sink-clickhouse to look at the target", seen -> looks(seen) >= looks + 2);
        }
        context.gate(awaitGate(table, forGate())).conditions().stream()
                .filter(condition -> condition.name() != Gate.Name.PHASE)
                .forEach(condition -> evidence.add((condition.met() ? "" : "Overridden: ") + condition.detail()));
        return evidence;
    }

    private static long looks(Evidence evidence) {
        return evidence.target().map(TargetWatch::looks).orElse(0L);
    }

    private Evidence awaitGate(Table table, WaitLimit limit) {
        Evidence evidence = context.watch(table, limit, seen -> force != null || !mayOpen(seen));
        if (force == null && isBeingCompared(evidence)) {
            // The monitor's verdict names the rows, which is worth more than a refusal that says to wait.
            context.watch(table, context.whileWorking(CATCH_UP), seen -> !isBeingCompared(seen));
            evidence = context.watch(table, context.whileWorking(SHORT_WAIT), seen -> !mayOpen(seen));
        }
        Gate gate = context.gate(evidence);
        boolean forceable = evidence.phase().leadsTo(Phase.CUT_OVER, table.writers());
        if (!gate.isOpen() && (force == null || !forceable)) {
            throw refusal(table, "the gate is closed", gate.reasons());
        }
        return evidence;
    }

    private boolean isBeingCompared(Evidence evidence) {
        Gate gate = context.gate(evidence);
        Gate.Condition target = gate.condition(Gate.Name.TARGET);
        return target.known() && !target.met() && gate.isMet(Gate.Name.ROLES);
    }

    /** Whether the gate is closed, and worth waiting for. */
    private boolean mayOpen(Evidence evidence) {
        List<Gate.Condition> unmet = context.gate(evidence).unmet();
        if (unmet.isEmpty() || unmet.stream().anyMatch(condition -> condition.name() == Gate.Name.PHASE)) {
            return false;
        }
        return wait != null
                || evidence.ledger().proof() == null
                || unmet.stream().allMatch(condition -> !condition.known() || PASSING.contains(condition.name()));
    }

    private List<String> passSuites(List<Table> pending) {
        return pending.isEmpty() || force != null ? List.of() : new Suites(context, "cutover").pass();
    }

    private Proof prove(Proof ready, List<String> suites) {
        if (force != null || !ready.isPending()) {
            return ready;
        }
        Table table = ready.table();
        context.say("Comparing every row of " + table + ".");
        Verification verification = Verification.of(context, table, forRoles());
        if (!verification.equal()) {
            List<String> details = new ArrayList<>(List.of(verification.summary()));
            verification.differences().stream().limit(10).forEach(difference -> details.add(difference.toString()));
            throw refusal(table, "the warehouses differ. Run `thaw repair`", details);
        }
        List<String> evidence = new ArrayList<>(suites);
        evidence.add(verification.evidence());
        return new Proof(ready.checked, evidence);
    }

    /** What the gate cannot see: a new policy, inexact JSON, and whether an idle sink's next write would be refused. */
    private void examineSnowflake(Table table) {
        try (Snowflake snowflake = context.snowflake("cutover")) {

            PolicyAuditor auditor = context.policyAuditor(table);
            PolicyAudit audit = auditor.renew(snowflake);
            List<String> problems = new ArrayList<>(auditor.problems(audit));
            audit.staleness(auditor.rules(), snowflake.now()).ifPresent(problems::add);
            problems.addAll(
                    JsonFidelity.problems(snowflake, table, context.config().table(table)));
            if (!problems.isEmpty()) {
                throw refusal(table, "the comparison cannot see all that Snowflake holds", problems);
            }
            try {
                new SourceWriter(snowflake, table, new PositionTable(snowflake, context.name(), table)).rehearse();
            } catch (SnowflakeException e) {
                e.rethrowIfUnavailable();
                String cause = "Snowflake refuses the sink's writes, so there would be no way back";
                throw refusal(table, cause, List.of(e.getMessage()));
            }
        }
    }

    private Evidence awaitFlip(Table table) {
        String what = "the forwarder. The table is cut over: run `thaw cutover` again to finish";
        Evidence evidence =
                context.await(table, forRoles(), what, seen -> seen.phase() != Phase.CUT_OVER || isMarked(seen));
        if (evidence.phase() != Phase.CUT_OVER) {
            throw ThawException.refused(table + " was cut over, and someone has since moved it to " + evidence.phase()
                    + ". See `thaw status`.");
        }
        // So that Snowflake has stopped growing when this command ends. A forced cutover may have no sink to wait for.
        Optional<Long> revision = Optional.of(evidence.control().revision());
        Predicate<Evidence> hasStopped =
                seen -> seen.trouble(RoleName.SINK_SNOWFLAKE).isPresent()
                        || seen.snowflake().map(SnowflakeProgress::stoppedAt).equals(revision);
        return context.watch(table, context.whileWorking(SHORT_WAIT), hasStopped);
    }

    private static boolean isMarked(Evidence evidence) {
        return evidence.forwarder().map(ForwarderProgress::marked).orElse(-1L)
                >= evidence.control().revision();
    }

    private Outcome landing(Evidence flipped, WaitLimit limit) {
        Table table = flipped.table();
        Predicate<Evidence> onMain = seen ->
                seen.storedRows() > flipped.storedRows() && seen.forwardedRecords() == flipped.forwardedRecords();
        Evidence later = context.watch(table, limit, onMain);
        List<String> proven =
                flipped.control().lastStep().orElseThrow().transition().evidence();
        long landed = later.storedRows() - flipped.storedRows();
        return new Outcome(
                table.source().toString(), later.phase(), proven, landed, onMain.test(later), warningsFor(table));
    }

    private static ThawException refusal(Table table, String cause, List<String> details) {
        return ThawException.refused("Cutover refused for " + table + ": " + cause + "."
                + details.stream().map(detail -> "\n  - " + detail).collect(joining()));
    }
}
