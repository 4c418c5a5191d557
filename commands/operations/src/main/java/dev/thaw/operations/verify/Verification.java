package dev.thaw.operations.verify;

import static java.util.Objects.requireNonNull;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.core.ThawException;
import dev.thaw.liveness.Claim;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.Authority;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.operations.Context;
import dev.thaw.operations.WaitLimit;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.reconcile.gate.Evidence;
import dev.thaw.reconcile.gate.Ledger;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of comparing every row of a table, up to what was written when the comparison started.
 *
 * @param rows in Snowflake or, after a cutover, in ClickHouse
 * @param fetchedRows those that had to be fetched from Snowflake, since fingerprints differed
 * @param differences the first ones
 * @param unchecked why the rows from before the cutover were left out, if they were. It is then never equal
 */
public record Verification(
        String source,
        String target,
        boolean equal,
        long rows,
        long missing,
        long extra,
        long changed,
        long badKeys,
        long forged,
        long fetchedRows,
        Instant at,
        List<Difference> differences,
        @Nullable String unchecked) {

    /** @param wait for the roles to catch up; the comparison itself takes as long as it takes */
    @SuppressWarnings("try") // The pause is only opened and closed.
    public static Verification of(Context context, Table table, WaitLimit wait) {
        TableControl before = context.control(table);
        if (!before.authority().underWay()) {
            throw ThawException.refused(table + " is in " + before.phase()
                    + ", so there are no checkpoints to compare at. Leave it out with --table.");
        }
        context.migration().requireSameTopics(before);
        context.evidence(table)
                .staleness()
                .ifPresent(
                        stale -> context.say(table + " is compared only with what Snowflake shows. " + stale.detail()));
        // A session of its own, since an older one may miss another's latest commit.
        try (Claim unused = context.migration().progress(table).holdUpTrimming();
                ClickHouse clickhouse = context.clickhouse("verify");
                Snowflake snowflake = context.snowflake("verify")) {
            Positions end = logEnd(context, table, wait);
            Checkpoint checkpoint = requireNonNull(awaitCheckpoint(context, table, wait, snowflake.now(), end)
                    .bridge()
                    .checkpoint());
            Positions upTo = end.max(checkpoint.positions());
            TableControl control =
                    awaitClickHouse(context, table, wait, upTo, checkpoint).control();
            try (Reconciler reconciler = new Reconciler(context.migration(), control, snowflake, clickhouse)) {
                ParityEvent.Start start = reconciler.start();
                Findings findings = reconciler
                        .at(checkpoint)
                        .reportTo(new ComparisonBar(
                                table, context.clock(), context.clock().instant(), context.progress()))
                        .everything(upTo)
                        .findings();
                publish(context, table, findings.reading(start, checkpoint, upTo, Minutes.ALL));
                long rows = control.authority().side() == Authority.Side.CLICKHOUSE
                        ? new TargetTable(clickhouse, table).count()
                        : findings.rows();
                return of(table, findings, rows, checkpoint.time());
            } catch (ThawException e) {
                throw asInconclusive(table, e);
            }
        }
    }

    /** For a warehouse's own error, since exit code 1 would say that the two differ. */
    static ThawException asInconclusive(Table table, ThawException failure) {
        return failure.kind() == ThawException.Kind.REFUSED && failure.getCause() != null
                ? ThawException.unavailable(table + " could not be compared. " + failure.getMessage(), failure)
                : failure;
    }

    /** Waits for a checkpoint at or after a time on Snowflake's clock, with every repair done that was asked for. */
    public static Evidence awaitCheckpoint(Context context, Table table, WaitLimit wait, Instant from, Positions end) {
        return context.await(
                table, wait, "a checkpoint with all that was written", evidence -> isLateEnough(evidence, from, end));
    }

    public static Evidence awaitClickHouse(
            Context context, Table table, WaitLimit wait, Positions upTo, Checkpoint checkpoint) {
        return context.await(
                table,
                wait,
                "ClickHouse to catch up",
                evidence -> evidence.clickhouse()
                        .filter(sink -> sink.settled().reached(upTo, checkpoint.backlogEnd()))
                        .isPresent());
    }

    static Verification of(Table table, Findings findings, long rows, Instant at) {
        return new Verification(
                table.source().toString(),
                table.target().toString(),
                findings.total() == 0 && findings.unchecked().isEmpty(),
                rows,
                findings.total(Difference.Kind.MISSING) + findings.total(Difference.Kind.LOST_DELETE),
                findings.total(Difference.Kind.EXTRA) + findings.total(Difference.Kind.STALE),
                findings.total(Difference.Kind.CHANGED),
                findings.total(Difference.Kind.DUPLICATE_KEY) + findings.total(Difference.Kind.NULL_KEY),
                findings.total(Difference.Kind.FORGED),
                findings.fetchedRows(),
                at,
                findings.examples(),
                findings.unchecked().orElse(null));
    }

    /** The end of the live log, once it holds all that producers have written by now. */
    public static Positions logEnd(Context context, Table table, WaitLimit wait) {
        context.migration().requireSameTopics(context.control(table));
        awaitRelay(context, table, wait);
        Positions dualEnd = context.migration().logEnd(table).ofDual();
        context.await(
                table,
                wait,
                "the forwarder",
                evidence -> evidence.forwarder()
                        .map(forwarder -> forwarder.forwardedTo().reached(dualEnd))
                        .orElse(true));
        return context.migration().logEnd(table).now();
    }

    private static void awaitRelay(Context context, Table table, WaitLimit wait) {
        context.evidence(table).relay().ifPresent(relay -> {
            Map<Integer, Long> ends = new SourceTopic(context.kafka(), relay.topic()).ends();
            context.await(
                    table,
                    wait,
                    "the relay",
                    evidence -> evidence.relay()
                            .filter(now -> now.waiting() == null && !now.reached(ends))
                            .isEmpty());
        });
    }

    private static boolean isLateEnough(Evidence evidence, Instant started, Positions end) {
        Checkpoint checkpoint = evidence.bridge().checkpoint();
        return checkpoint != null
                && !checkpoint.time().isBefore(started)
                && evidence.bridge().repaired() >= evidence.control().repairRequested()
                && (evidence.authority().side() == Authority.Side.CLICKHOUSE
                        || checkpoint.positions().reached(end));
    }

    /** Tells the monitor, and gives it a moment, so that the gate agrees with what the user has just seen. */
    public static void publish(Context context, Table table, ParityEvent.Reading reading) {
        Waiting.result(context.kafka().send(reading.toRecord(context.topics(table))));
        context.watch(table, context.upTo(Duration.ofSeconds(5)), evidence -> {
            Ledger.Proof proof = evidence.ledger().proof();
            return !evidence.isRunning(RoleName.PARITY_MONITOR)
                    || (proof != null
                            && proof.readings() > reading.start().readings()
                            && reading.start().equals(proof.whole()));
        });
    }

    public boolean foundDifferences() {
        return !differences.isEmpty();
    }

    public int exitCode() {
        return equal
                ? 0
                : (foundDifferences() ? ThawException.Kind.REFUSED : ThawException.Kind.UNAVAILABLE).exitCode();
    }

    /** What was compared, for the record of the migration. */
    public String evidence() {
        return unchecked == null
                ? "Every row was compared at " + at + ": " + Formats.count(rows, "row") + ", all equal."
                : "The rows from before the cutover were not compared. " + unchecked + " At " + at + " ClickHouse had "
                        + Formats.count(rows, "row") + ", with every write since the cutover.";
    }

    public String summary() {
        if (equal) {
            return source + ": equal, " + Formats.count(rows, "row") + ".";
        } else if (!foundDifferences()) {
            return source + ": could not tell. " + evidence();
        }
        return source + ": different. Of " + Formats.count(rows, "row") + ", " + Formats.number(missing) + " missing, "
                + Formats.number(extra) + " extra, " + Formats.number(changed) + " changed"
                + (badKeys == 0 ? "" : ", " + Formats.number(badKeys) + " with a duplicate or NULL key")
                + (forged == 0 ? "" : ", " + Formats.number(forged) + " with a version that is not Thaw's") + ".";
    }
}
