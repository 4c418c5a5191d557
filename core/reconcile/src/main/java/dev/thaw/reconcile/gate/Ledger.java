package dev.thaw.reconcile.gate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.CompactedTopic;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.parity.ParityEvent.Count;
import dev.thaw.protocol.parity.ParityEvent.Finding;
import dev.thaw.protocol.parity.ParityEvent.Reading;
import dev.thaw.protocol.parity.ParityEvent.Tally;
import dev.thaw.protocol.parity.ParityEvent.Touched;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the monitor knows about a table: a pure fold over parity events.
 *
 * <p>A minute that is proven equal needs no entry, so the ledger's size does not depend on the table's. It holds what
 * is still to prove, what is different, and the latest minutes for display.
 *
 * @param checkpoint the latest that the bridge announced
 * @param due changes that no reading has covered yet
 * @param unproven live records that no reading has covered yet
 * @param proof the latest reading's extent
 * @param unlisted different minutes beyond those listed; only a reading of everything clears them
 * @param stableSince on Snowflake's clock: since when nothing has been different, late or unwatched
 */
@VersionedJson.Format(3)
public record Ledger(
        @Nullable Checkpoint checkpoint,
        List<Touched> due,
        List<Unproven> unproven,
        @Nullable Proof proof,
        List<Different> different,
        long unlisted,
        List<Minute> latest,
        @Nullable Instant stableSince) {

    public static final Ledger EMPTY = new Ledger(null, List.of(), List.of(), null, List.of(), 0, List.of(), null);
    public static final int LISTED_MINUTES = 100;
    public static final int LATEST_MINUTES = 150;
    private static final int MAX_QUEUE = 64;

    public enum Verdict {
        EQUAL,
        PENDING,
        DIFFERENT,
        /** It may be among the different minutes that are not listed. */
        UNKNOWN
    }

    public record Unproven(Positions upTo, Instant since) {
        Unproven plus(Unproven newer) {
            return new Unproven(upTo.max(newer.upTo), earlier(since, newer.since));
        }
    }

    /**
     * @param readings how many the ledger has taken in
     * @param whole how the latest reading of everything began
     * @param unchecked why the rows from before the cutover can no longer be compared
     * @param doubtedBy the number of the latest reading that left rows unchecked or differences unlisted
     */
    public record Proof(
            long readings,
            Checkpoint checkpoint,
            Positions checkedTo,
            ParityEvent.@Nullable Start whole,
            @Nullable String unchecked,
            long doubtedBy) {}

    /** @param foundBy the number of the reading, counting from 1 */
    public record Different(Finding finding, long foundBy) {
        /** A reading at a checkpoint says nothing of a difference that only a reading of everything can see. */
        Different plus(Different later) {
            return finding.atCheckpoint() || !later.finding.atCheckpoint()
                    ? later
                    : new Different(finding, later.foundBy);
        }
    }

    /** @param writtenTo the positions after its last live records, until those are proven */
    public record Minute(
            long minute,
            long kafka,
            @Nullable Long snowflake,
            @Nullable Long clickhouse,
            @Nullable Positions writtenTo) {}

    /** What the monitor has lately published for a table. */
    public static Ledger of(CompactedTopic verdicts, TargetName target) {
        return verdicts.get(target.toString(), Ledger.class, Duration.ofMillis(190))
                .orElse(EMPTY);
    }

    public Ledger apply(ParityEvent event, Duration maxLag) {
        if (event instanceof Tally tally) {
            return counted(tally);
        } else if (event instanceof ParityEvent.Unchanged unchanged) {
            return standing(unchanged.checkpoint());
        }
        return event instanceof Touched touched ? announced(touched) : read((Reading) event, maxLag);
    }

    private Ledger counted(Tally tally) {
        NavigableMap<Long, Minute> minutes = byMinute();
        tally.recordsByMinute().forEach((at, records) -> {
            Minute old = minutes.getOrDefault(at, new Minute(at, 0, null, null, null));
            Positions writtenTo = old.writtenTo == null ? tally.upTo() : old.writtenTo.max(tally.upTo());
            minutes.put(at, new Minute(at, old.kafka + records, old.snowflake, old.clickhouse, writtenTo));
        });
        Unproven writes = new Unproven(tally.upTo(), tally.since());
        List<Unproven> queue = isProven(tally.upTo()) ? unproven : enqueue(unproven, writes, Unproven::plus);
        return new Ledger(checkpoint, due, queue, proof, different, unlisted, newest(minutes), stableSince);
    }

    /** What was read at a checkpoint holds for as long as that stands. */
    Ledger standing(Checkpoint later) {
        if (checkpoint == null
                || proof == null
                || checkpoint.number() != later.number()
                || proof.checkpoint.number() != later.number()
                || !later.time().isAfter(proof.checkpoint.time())) {
            return this;
        }
        return new Ledger(
                later,
                due,
                unproven,
                new Proof(proof.readings, later, proof.checkedTo, proof.whole, proof.unchecked, proof.doubtedBy),
                different,
                unlisted,
                latest,
                stableSince);
    }

    private Ledger announced(Touched touched) {
        boolean covered = proof != null
                && proof.checkpoint.number() >= touched.checkpoint().number();
        BinaryOperator<Touched> merge = (older, newer) ->
                new Touched(newer.checkpoint(), older.minutes().plus(newer.minutes()), older.since());
        List<Touched> queue = touched.minutes().isEmpty() || covered ? due : enqueue(due, touched, merge);
        return new Ledger(touched.checkpoint(), queue, unproven, proof, different, unlisted, latest, stableSince);
    }

    /** A full queue merges its newest entries, which can only overstate the lag. */
    private static <T> List<T> enqueue(List<T> queue, T entry, BinaryOperator<T> merge) {
        List<T> longer = new ArrayList<>(queue);
        longer.add(queue.size() < MAX_QUEUE ? entry : merge.apply(longer.remove(MAX_QUEUE - 1), entry));
        return longer;
    }

    /**
     * Takes in a reading. Readings come from several machines and in any order, so three rules keep the ledger from
     * claiming more than was seen:
     *
     * <ul>
     *   <li>A difference, listed or not, is cleared only by a reading that began after it was found, and that covers it.
     *       So is a doubt about rows that could not be checked.
     *   <li>A change or a write counts as proven only if the reading's checkpoint or positions include it.
     *   <li>Parity stays stable only if nothing differs, and neither the lag nor the time since the last reading has
     *       reached {@code maxLag}.
     * </ul>
     */
    private Ledger read(Reading reading, Duration maxLag) {
        boolean whole = reading.minutes().isAll();
        long number = readings() + 1;
        NavigableMap<Long, Different> open = new TreeMap<>();
        for (Different old : different) {
            boolean reread =
                    (whole || (old.finding.atCheckpoint() && reading.minutes().contains(old.finding.minute())))
                            && reading.start().readings() >= old.foundBy;
            if (!reread) {
                open.put(old.finding.minute(), old);
            }
        }
        reading.found()
                .forEach(finding -> open.merge(finding.minute(), new Different(finding, number), Different::plus));

        NavigableMap<Long, Minute> minutes = byMinute();
        for (Count count : reading.counts()) {
            Minute old = minutes.getOrDefault(count.minute(), new Minute(count.minute(), 0, null, null, null));
            Long snowflake = count.snowflake() == null ? old.snowflake : count.snowflake();
            minutes.put(
                    count.minute(),
                    new Minute(count.minute(), old.kafka, snowflake, count.clickhouse(), old.writtenTo));
        }
        minutes.replaceAll(
                (at, old) -> old.writtenTo != null && reading.checkedTo().reached(old.writtenTo)
                        ? new Minute(at, old.kafka, old.snowflake, old.clickhouse, null)
                        : old);

        List<Different> listed = listed(open, newest(minutes));
        long beyond = reading.differentMinutes() - reading.found().size() + open.size() - listed.size();

        Proof proven = proofAfter(reading, beyond);
        long readAt = reading.checkpoint().number();
        Ledger next = new Ledger(
                checkpoint,
                due.stream()
                        .filter(touched -> touched.checkpoint().number() > readAt)
                        .toList(),
                unproven.stream()
                        .filter(writes -> !reading.checkedTo().reached(writes.upTo))
                        .toList(),
                proven,
                listed,
                settlesDoubts(reading) ? beyond : Math.max(unlisted, beyond),
                newest(minutes),
                null);
        Instant now = later(
                proven.checkpoint.time(),
                requireNonNullElse(checkpoint, proven.checkpoint).time());
        if (next.differentMinutes() > 0 || next.lag(now).compareTo(maxLag) >= 0) {
            return next;
        }
        boolean unbroken = stableSince != null
                && lag(now).compareTo(maxLag) < 0
                && requireNonNull(proof).checkpoint.time().plus(maxLag).isAfter(now);
        Instant since = unbroken ? stableSince : proven.checkpoint.time();
        return new Ledger(checkpoint, next.due, next.unproven, proven, listed, 0, next.latest, since);
    }

    /** The first ones, and each that is on display. */
    private static List<Different> listed(NavigableMap<Long, Different> open, List<Minute> shown) {
        return Stream.concat(
                        open.keySet().stream().limit(LISTED_MINUTES),
                        shown.stream().map(Minute::minute).filter(open::containsKey))
                .distinct()
                .map(minute -> requireNonNull(open.get(minute)))
                .toList();
    }

    /** A slow reading may come after one at a later checkpoint, and does not take the proof back. */
    private Proof proofAfter(Reading reading, long leftUnlisted) {
        Proof old = requireNonNullElse(proof, new Proof(0, reading.checkpoint(), reading.checkedTo(), null, null, 0));
        boolean newer = reading.checkpoint().number() >= old.checkpoint.number();
        return new Proof(
                old.readings + 1,
                newer ? reading.checkpoint() : old.checkpoint,
                newer ? reading.checkedTo() : old.checkedTo,
                reading.minutes().isAll() ? reading.start() : old.whole,
                settlesDoubts(reading) || reading.unchecked() != null ? reading.unchecked() : old.unchecked,
                leftUnlisted > 0 || reading.unchecked() != null ? old.readings + 1 : old.doubtedBy);
    }

    private boolean settlesDoubts(Reading reading) {
        return reading.minutes().isAll() && (proof == null || reading.start().readings() >= proof.doubtedBy);
    }

    public long readings() {
        return proof == null ? 0 : proof.readings;
    }

    public boolean wasComparedWhole() {
        return proof != null && proof.whole != null;
    }

    /** The first rows of each different minute. */
    public List<Difference> examples() {
        return different.stream()
                .flatMap(minute -> minute.finding.examples().stream())
                .toList();
    }

    /** Whether everything was compared since the target's mark became this one. */
    public boolean accountsFor(String targetMark) {
        return proof != null && proof.whole != null && proof.whole.targetMark().equals(targetMark);
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    private boolean isProven(Positions positions) {
        return proof != null && proof.checkedTo.reached(positions);
    }

    private NavigableMap<Long, Minute> byMinute() {
        NavigableMap<Long, Minute> minutes = new TreeMap<>();
        latest.forEach(minute -> minutes.put(minute.minute, minute));
        return minutes;
    }

    private static List<Minute> newest(NavigableMap<Long, Minute> minutes) {
        return minutes.values().stream()
                .skip(Math.max(0, minutes.size() - LATEST_MINUTES))
                .toList();
    }

    private static Instant earlier(Instant one, Instant other) {
        return one.isBefore(other) ? one : other;
    }

    public Minutes dueMinutes() {
        return due.stream().map(Touched::minutes).reduce(Minutes.EMPTY, Minutes::plus);
    }

    public long differentMinutes() {
        return different.size() + unlisted;
    }

    /** The age of the oldest write that is neither proven equal nor superseded. */
    public Duration lag(Instant now) {
        Instant oldest = Stream.concat(
                        due.stream().map(Touched::since), unproven.stream().map(Unproven::since))
                .reduce(now, Ledger::earlier);
        return Duration.between(oldest, now);
    }

    public Verdict verdict(Minute minute) {
        if (different.stream().anyMatch(open -> open.finding.minute() == minute.minute)) {
            return Verdict.DIFFERENT;
        }
        boolean waiting = minute.clickhouse == null
                || (minute.writtenTo != null && !isProven(minute.writtenTo))
                || due.stream().anyMatch(touched -> touched.minutes().contains(minute.minute));
        return waiting ? Verdict.PENDING : unlisted > 0 ? Verdict.UNKNOWN : Verdict.EQUAL;
    }
}
