package dev.thaw.cutover;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.TableConfig;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.gate.Gate;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ForwarderProgress;
import dev.thaw.core.state.SnowflakeProgress;
import dev.thaw.core.state.TargetWatch;
import dev.thaw.core.table.Table;
import dev.thaw.reconcile.HazardFinder;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.snowflake.PolicyAuditor;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import dev.thaw.warehouse.snowflake.SourceWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code cutover}: proves each table, and then flips each whose gate is still open with one control record. The roles do the
 * rest, so a run that is killed leaves each table in one phase or the other, and the next run finishes the job.
 */
public final class Cutover {
    /** Conditions that a healthy table meets within moments, so they are waited for even without {@code --wait}. */
    private static final Set<Gate.Name> PASSING =
            EnumSet.of(Gate.Name.FRESH, Gate.Name.LAG, Gate.Name.STABLE, Gate.Name.QUIET, Gate.Name.TARGET);

    private static final Duration MOMENTS = Duration.ofSeconds(15);
    private static final Duration CATCH_UP = Duration.ofMinutes(2);
    private static final Duration LANDING = Duration.ofSeconds(3);

    private final Context context;
    private final TableResults<Table> tables;
    private final @Nullable Duration wait;
    private final @Nullable String force;

    /** @param landedRows how many reached ClickHouse in the seconds after the flip */
    public record Outcome(
            String source, Phase phase, List<String> evidence, long landedRows, boolean producersOnMain) {}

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
        this.tables = tables;
        this.wait = wait;
        this.force = force;
    }

    /** Makes every check but the hooks, changes nothing, and lists what a real run would do. */
    public TableResults<List<String>> dryRun() {
        TableResults<Proof> ready = passGates();
        List<String> suites = passSuites(pending(ready));
        return ready.then(Proof::table, proof -> prove(proof, suites)).then(Proof::table, proof -> {
            Table table = proof.table();
            return !proof.isPending()
                    ? List.<String>of()
                    : Stream.concat(
                                    recheck(proof).stream().map(line -> "Checked " + table + ": " + line),
                                    Stream.of("Would flip " + table + ": producers move to "
                                            + context.migration().topics(table).main()
                                            + ", and Snowflake gets no more rows."))
                            .toList();
        });
    }

    public TableResults<Outcome> run() {
        TableResults<Proof> ready = passGates();
        List<Table> pending = pending(ready);
        if (!pending.isEmpty()) {
            Hooks.run(context, context.config().hooks().beforeCutover(), pending)
                    .ifPresent(failure -> {
                        throw ThawException.refused(failure + " Nothing was cut over.");
                    });
        }
        List<String> suites = passSuites(pending);
        TableResults<Evidence> flipped = ready.then(Proof::table, proof -> prove(proof, suites))
                .then(Proof::table, this::flip)
                .then(table -> table, this::awaitFlip);
        Wait landing = Wait.upTo(LANDING);
        TableResults<Outcome> outcomes =
                flipped.then(evidence -> evidence.control().table(), evidence -> landing(evidence, landing));
        List<Table> done = flipped.results().stream()
                .map(evidence -> evidence.control().table())
                .toList();
        if (!done.isEmpty()) {
            Hooks.run(context, context.config().hooks().afterCutover(), done).ifPresent(failure -> {
                outcomes.failures().forEach(other -> context.progress().accept(other.error()));
                throw ThawException.refused(failure
                        + " The cutover stands. Run `thaw cutover` again to repeat the hooks, or `thaw rollback`.");
            });
        }
        return outcomes;
    }

    private TableResults<Proof> passGates() {
        Wait forAll = forGate();
        return tables.then(table -> table, table -> {
            TableControl control = context.control(table);
            return new Proof(
                    control.phase() == Phase.CUT_OVER
                            ? control
                            : awaitGate(table, forAll).control(),
                    List.of());
        });
    }

    private static List<Table> pending(TableResults<Proof> ready) {
        return ready.results().stream()
                .filter(Proof::isPending)
                .map(Proof::table)
                .toList();
    }

    private Wait forGate() {
        return wait == null ? Wait.whileWorking(MOMENTS) : Wait.upTo(wait);
    }

    private Wait forRoles() {
        return wait == null ? Wait.whileWorking(CATCH_UP) : Wait.upTo(Collections.max(List.of(wait, CATCH_UP)));
    }

    private Table flip(Proof proof) {
        if (proof.isPending()) {
            context.migration().controlLog().transition(proof.checked, Phase.CUT_OVER, recheck(proof), force);
            context.progress().accept(proof.table() + " is cut over.");
        }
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
                context.migration()
                        .post(
                                table,
                                Board.HAZARDS,
                                new HazardFinder(
                                                context.migration(),
                                                context.config(),
                                                table,
                                                clickhouse,
                                                () -> context.snowflake("cutover"))
                                        .find());
            }
            long looks = looks(context.evidence(table));
            // The first of them may have begun already.
            context.await(table, forRoles(), "sink-clickhouse to look at the target", seen -> looks(seen) >= looks + 2);
        }
        return Stream.concat(
                        evidence.stream(),
                        gate(awaitGate(table, forGate())).conditions().stream()
                                .filter(condition -> condition.name() != Gate.Name.PHASE)
                                .map(condition -> (condition.met() ? "" : "Overridden: ") + condition.detail()))
                .toList();
    }

    private static long looks(Evidence evidence) {
        return evidence.target().map(TargetWatch::looks).orElse(0L);
    }

    private Evidence awaitGate(Table table, Wait patience) {
        Evidence evidence = context.watch(table, patience, seen -> force != null || !mayOpen(seen));
        if (force == null && isBeingCompared(evidence)) {
            // The monitor's verdict names the rows, which is worth more than a refusal that says to wait.
            context.watch(table, Wait.whileWorking(CATCH_UP), seen -> !isBeingCompared(seen));
            evidence = context.watch(table, Wait.whileWorking(MOMENTS), seen -> !mayOpen(seen));
        }
        Gate gate = gate(evidence);
        boolean forceable = evidence.control().phase().leadsTo(Phase.CUT_OVER, table.writers());
        if (!gate.isOpen() && (force == null || !forceable)) {
            throw refusal(table, "the gate is closed", gate.reasons());
        }
        return evidence;
    }

    private boolean isBeingCompared(Evidence evidence) {
        Gate gate = gate(evidence);
        Gate.Condition target = gate.condition(Gate.Name.TARGET);
        return target.known()
                && !target.met()
                && gate.condition(Gate.Name.ROLES).met();
    }

    /** Whether the gate is closed, and worth waiting for. */
    private boolean mayOpen(Evidence evidence) {
        List<Gate.Condition> unmet = gate(evidence).unmet();
        if (unmet.isEmpty() || unmet.stream().anyMatch(condition -> condition.name() == Gate.Name.PHASE)) {
            return false;
        }
        return wait != null
                || evidence.ledger().proof() == null
                || unmet.stream().allMatch(condition -> !condition.known() || PASSING.contains(condition.name()));
    }

    private List<String> passSuites(List<Table> pending) {
        return pending.isEmpty() || force != null ? List.of() : Suites.pass(context);
    }

    private Proof prove(Proof ready, List<String> suites) {
        if (force != null || !ready.isPending()) {
            return ready;
        }
        Table table = ready.table();
        context.progress().accept("Comparing every row of " + table + ".");
        Verification verification = Verification.of(context, table, forRoles());
        if (!verification.equal()) {
            throw refusal(
                    table,
                    "the warehouses differ. Run `thaw repair`",
                    Stream.concat(
                                    Stream.of(verification.summary()),
                                    verification.differences().stream()
                                            .limit(10)
                                            .map(Difference::toString))
                            .toList());
        }
        return new Proof(
                ready.checked,
                Stream.concat(suites.stream(), Stream.of(verification.evidence()))
                        .toList());
    }

    /** What the gate cannot see: a new policy, inexact JSON, and whether an idle sink's next write would be refused. */
    private void examineSnowflake(Table table) {
        try (Snowflake snowflake = context.snowflake("cutover")) {
            TableConfig settings =
                    context.config().select(List.of(table.target().toString())).get(0);
            List<String> problems = Stream.concat(
                            new PolicyAuditor(context.migration(), context.config(), table)
                                    .renew(snowflake).problems(context.config(), table).stream(),
                            JsonFidelity.problems(snowflake, table, settings).stream())
                    .toList();
            if (!problems.isEmpty()) {
                throw refusal(table, "the comparison cannot see all that Snowflake holds", problems);
            }
            try {
                new SourceWriter(snowflake, table)
                        .rehearse(new PositionTable(snowflake, context.config().name(), table));
            } catch (SnowflakeException e) {
                if (e.kind() == ThawException.Kind.UNAVAILABLE) {
                    throw e;
                }
                throw refusal(
                        table,
                        "Snowflake refuses the sink's writes, so there would be no way back",
                        List.of(e.getMessage()));
            }
        }
    }

    private Evidence awaitFlip(Table table) {
        Evidence evidence = context.await(
                table,
                forRoles(),
                "the forwarder. The table is cut over: run `thaw cutover` again to finish",
                seen -> seen.control().phase() != Phase.CUT_OVER
                        || seen.forwarder()
                                .filter(forwarder ->
                                        forwarder.marked() >= seen.control().revision())
                                .isPresent());
        if (evidence.control().phase() != Phase.CUT_OVER) {
            throw ThawException.refused(table + " was cut over, and someone has since moved it to "
                    + evidence.control().phase() + ". See `thaw status`.");
        }
        // So that Snowflake has stopped growing when this command ends. A forced cutover may have no sink to wait for.
        return context.watch(
                table,
                Wait.whileWorking(MOMENTS),
                seen -> seen.trouble(RoleName.SINK_SNOWFLAKE).isPresent()
                        || seen.snowflake()
                                .map(SnowflakeProgress::stoppedAt)
                                .equals(Optional.of(evidence.control().revision())));
    }

    private Outcome landing(Evidence flipped, Wait patience) {
        Table table = flipped.control().table();
        Evidence later = context.watch(
                table, patience, seen -> stored(seen) > stored(flipped) && forwarded(seen) == forwarded(flipped));
        long landed = stored(later) - stored(flipped);
        return new Outcome(
                table.source().toString(),
                later.control().phase(),
                flipped.control().lastStep().orElseThrow().transition().evidence(),
                landed,
                landed > forwarded(later) - forwarded(flipped) && forwarded(later) == forwarded(flipped));
    }

    private static long stored(Evidence evidence) {
        return evidence.clickhouse().map(ClickHouseProgress::rows).orElse(0L);
    }

    private static long forwarded(Evidence evidence) {
        return evidence.forwarder().map(ForwarderProgress::records).orElse(0L);
    }

    private Gate gate(Evidence evidence) {
        return Gate.of(evidence, context.config().gate());
    }

    private static ThawException refusal(Table table, String cause, List<String> details) {
        return ThawException.refused("Cutover refused for " + table + ": " + cause + "."
                + details.stream().map(detail -> "\n  - " + detail).collect(joining()));
    }
}
