package dev.thaw.reconcile;

import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.protocol.parity.ParityEvent.Count;
import dev.thaw.protocol.parity.ParityEvent.Finding;
import dev.thaw.protocol.parity.ParityEvent.Reading;
import dev.thaw.reconcile.gate.Ledger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a comparison found, in bounded memory: every difference is counted, and the first ones are kept. */
public final class Findings {
    private static final int MAX_EXAMPLES = 1_000;
    private static final int EXAMPLES_PER_MINUTE = 3;
    private static final int MAX_COUNTS = 200;

    private final Map<Difference.Kind, Long> totals = new EnumMap<>(Difference.Kind.class);
    private final List<Difference> examples = new ArrayList<>();
    private final Set<Long> differentMinutes = new HashSet<>();
    private final Map<Long, Finding> listed = new TreeMap<>();

    /** Those of the other minutes that the ledger may have on display. They are counted, and have no examples. */
    private final NavigableMap<Long, Finding> latest = new TreeMap<>();

    private final NavigableMap<Long, Count> counts = new TreeMap<>();

    private long rows;
    private long fetchedRows;
    private @Nullable String unchecked;

    /** The difference is described only if it is one of those kept. */
    void add(Difference.Kind kind, long minute, boolean atCheckpoint, Supplier<Difference> difference) {
        totals.merge(kind, 1L, Long::sum);
        differentMinutes.add(minute);
        if (examples.size() < MAX_EXAMPLES) {
            examples.add(difference.get());
        }
        if (listed.containsKey(minute) || listed.size() < Ledger.LISTED_MINUTES) {
            Finding old = listed.getOrDefault(minute, new Finding(minute, 0, List.of(), true));
            List<Difference> kept = old.examples().size() < EXAMPLES_PER_MINUTE
                    ? Stream.concat(old.examples().stream(), Stream.of(difference.get()))
                            .toList()
                    : old.examples();
            listed.put(minute, new Finding(minute, old.rows() + 1, kept, old.atCheckpoint() && atCheckpoint));
        } else {
            Finding old = latest.getOrDefault(minute, new Finding(minute, 0, List.of(), true));
            latest.put(minute, new Finding(minute, old.rows() + 1, List.of(), old.atCheckpoint() && atCheckpoint));
            if (latest.size() > Ledger.LATEST_MINUTES) {
                latest.pollFirstEntry();
            }
        }
    }

    void count(Count count) {
        Count old = counts.getOrDefault(count.minute(), count);
        Long snowflake = count.snowflake() == null ? old.snowflake() : count.snowflake();
        counts.put(count.minute(), new Count(count.minute(), snowflake, count.clickhouse()));
        if (counts.size() > MAX_COUNTS) {
            counts.pollFirstEntry();
        }
    }

    void compared(long snowflakeRows) {
        rows += snowflakeRows;
    }

    void fetched(long count) {
        fetchedRows += count;
    }

    void leftOut(String reason) {
        unchecked = reason;
    }

    /** Why the rows from before the cutover were not compared, if they were not. */
    public Optional<String> unchecked() {
        return Optional.ofNullable(unchecked);
    }

    public long total(Difference.Kind kind) {
        return totals.getOrDefault(kind, 0L);
    }

    public long total() {
        return totals.values().stream().mapToLong(Long::longValue).sum();
    }

    public List<Difference> examples() {
        return List.copyOf(examples);
    }

    /** The rows that Snowflake has in the minutes compared. */
    public long rows() {
        return rows;
    }

    /** The rows that were fetched from Snowflake, because fingerprints differed. */
    public long fetchedRows() {
        return fetchedRows;
    }

    public Reading reading(ParityEvent.Start start, Checkpoint checkpoint, Positions checkedTo, Minutes minutes) {
        List<Count> counted = List.copyOf(counts.values());
        List<Finding> found = Stream.concat(listed.values().stream(), latest.values().stream())
                .toList();
        return new Reading(start, checkpoint, checkedTo, minutes, counted, found, differentMinutes.size(), unchecked);
    }
}
