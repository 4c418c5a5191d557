package dev.thaw.cutover;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.gate.Evidence;
import dev.thaw.core.gate.Gate;
import dev.thaw.core.parity.Difference;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.state.ForwarderProgress;
import dev.thaw.core.state.SnowflakeProgress;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.Catalog;
import dev.thaw.warehouse.snowflake.PositionTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import dev.thaw.warehouse.snowflake.SourceWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code cutover}: gathers the proof for every table, and then flips each with one control record. The roles do the
 * rest, so a run that is killed leaves each table in one phase or the other, and the next run finishes the job.
 */
public final class Cutover {
    /** Conditions that a healthy table meets within moments, so they are waited for even without {@code --wait}. */
    private static final Set<Gate.Name> PASSING =
            EnumSet.of(Gate.Name.FRESH, Gate.Name.LAG, Gate.Name.STABLE, Gate.Name.QUIET);

    private static final Duration MOMENTS = Duration.ofSeconds(15);
    private static final Duration CATCH_UP = Duration.ofMinutes(2);
    private static final Duration LANDING = Duration.ofSeconds(3);

    private final Context context;
    private final List<Table> tables;
    private final @Nullable Duration wait;
    private final @Nullable String force;

    /** @param landedRows how many reached ClickHouse in the seconds after the flip */
    public record Outcome(
            String source, Phase phase, List<String> evidence, long landedRows, boolean producersOnMain) {}

    /** A table as it was checked, and what was seen. */
    private record Proof(TableControl checked, List<String> evidence) {}

    /** @param force the reason to go on with a closed gate */
    public Cutover(Context context, List<Table> tables, @Nullable Duration wait, @Nullable String force) {
        this.context = context;
        this.tables = tables;
        this.wait = wait;
        this.force = force;
    }

    /** Makes every check but the hooks, changes nothing, and lists what a real run would do. */
    public List<String> dryRun() {
        List<String> steps = new ArrayList<>();
        List<Table> pending = pending();
        pending.forEach(this::awaitGate);
        List<String> suites = passSuites(pending);
        pending.forEach(
                table -> prove(table, suites).evidence.forEach(line -> steps.add("Checked " + table + ": " + line)));
        context.config().hooks().beforeCutover().forEach(hook -> steps.add("Would run the hook: " + hook));
        pending.forEach(table -> steps.add("Would flip " + table + ": producers move to "
                + context.migration().topics(table).main() + ", and Snowflake gets no more rows."));
        context.config().hooks().afterCutover().forEach(hook -> steps.add("Would run the hook: " + hook));
        return steps;
    }

    public List<Outcome> run() {
        List<Table> pending = pending();
        pending.forEach(this::awaitGate);
        if (!pending.isEmpty()) {
            Hooks.run(context, context.config().hooks().beforeCutover(), pending)
                    .ifPresent(failure -> {
                        throw ThawException.refused(failure + " Nothing was cut over.");
                    });
        }
        List<String> suites = passSuites(pending);
        for (Proof proof : pending.stream().map(table -> prove(table, suites)).toList()) {
            context.migration().controlLog().transition(proof.checked, Phase.CUT_OVER, proof.evidence, force);
            context.progress().accept(proof.checked.table() + " is cut over.");
        }
        List<Evidence> flipped = tables.stream().map(this::awaitFlip).toList();
        Instant deadline = Instant.now().plus(LANDING);
        List<Outcome> outcomes =
                flipped.stream().map(evidence -> landing(evidence, deadline)).toList();
        Hooks.run(context, context.config().hooks().afterCutover(), tables).ifPresent(failure -> {
            throw ThawException.refused(
                    failure + " The cutover stands. Run `thaw cutover` again to repeat the hooks, or `thaw rollback`.");
        });
        return outcomes;
    }

    private List<Table> pending() {
        return tables.stream()
                .filter(table -> context.control(table).phase() != Phase.CUT_OVER)
                .toList();
    }

    private Evidence awaitGate(Table table) {
        Instant deadline = Instant.now().plus(force != null ? Duration.ZERO : requireNonNullElse(wait, MOMENTS));
        Evidence evidence = context.watch(table, deadline, seen -> {
            List<Gate.Condition> unmet = gate(seen).unmet();
            return unmet.isEmpty() || !mayOpen(seen, unmet);
        });
        Gate gate = gate(evidence);
        boolean forceable = evidence.control().phase().leadsTo(Phase.CUT_OVER, table.writers());
        if (!gate.isOpen() && (force == null || !forceable)) {
            throw refusal(table, "the gate is closed", gate.reasons());
        }
        return evidence;
    }

    private boolean mayOpen(Evidence evidence, List<Gate.Condition> unmet) {
        if (unmet.stream().anyMatch(condition -> condition.name() == Gate.Name.PHASE)) {
            return false;
        }
        return wait != null
                || evidence.ledger().proof() == null
                || unmet.stream().allMatch(condition -> PASSING.contains(condition.name()));
    }

    private List<String> passSuites(List<Table> pending) {
        return pending.isEmpty() || force != null ? List.of() : Suites.pass(context);
    }

    private Proof prove(Table table, List<String> suites) {
        TableControl checked = context.control(table);
        List<String> evidence = new ArrayList<>(suites);
        if (force == null) {
            examineSnowflake(table);
            context.progress().accept("Comparing every row of " + table + ".");
            Verification verification = Verification.of(
                    context,
                    table,
                    Instant.now().plus(Collections.max(List.of(CATCH_UP, requireNonNullElse(wait, CATCH_UP)))));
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
            evidence.add("Every row was compared at " + verification.at() + ": "
                    + Words.count(verification.rows(), "row") + ", all equal.");
            evidence.add("Snowflake accepts the sink's writes, so a rollback is possible.");
        }
        // Hooks and the comparison take time, in which the gate may have closed.
        gate(awaitGate(table)).conditions().stream()
                .filter(condition -> condition.name() != Gate.Name.PHASE)
                .forEach(condition -> evidence.add((condition.met() ? "" : "Overridden: ") + condition.detail()));
        return new Proof(checked, evidence);
    }

    /** What the gate cannot see: a policy attached since init, and whether an idle sink's next write would be refused. */
    private void examineSnowflake(Table table) {
        try (Snowflake snowflake = context.snowflake("cutover")) {
            Policies.requireNone(
                    new Catalog(snowflake, table.source()),
                    context.config().select(List.of(table.target().toString())).get(0));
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
                Instant.now().plus(CATCH_UP),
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
                Instant.now().plus(MOMENTS),
                seen -> seen.trouble(RoleName.SINK_SNOWFLAKE).isPresent()
                        || seen.snowflake()
                                .map(SnowflakeProgress::stoppedAt)
                                .equals(Optional.of(evidence.control().revision())));
    }

    private Outcome landing(Evidence flipped, Instant deadline) {
        Table table = flipped.control().table();
        Evidence later = context.watch(
                table, deadline, seen -> stored(seen) > stored(flipped) && forwarded(seen) == forwarded(flipped));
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
