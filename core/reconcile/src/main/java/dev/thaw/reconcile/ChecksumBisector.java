package dev.thaw.reconcile;

import dev.thaw.model.Waiting;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.parity.ParityEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Finds where fingerprints differ: first by blocks of minutes, then by minute, then by key hash inside a crowded
 * minute. It hands on slices that are small enough to fetch.
 */
final class ChecksumBisector {
    static final int BLOCK = 1_024;
    private static final int MAX_GROUPS = 100_000;
    private static final int FETCH_CELLS = 1_000_000;
    private static final int CROWDED_ROWS = 2_000;
    private static final int SHARD_ROWS = 100;
    private static final int MAX_SHARDS = 1 << 17;
    private static final int MAX_SHARDS_PER_FETCH = 2_000;

    private final Fingerprints source;
    private final Fingerprints target;
    private final ComparisonSlices slices;
    private final Executor targetThread;
    private final boolean hasTime;
    private final long fetchRows;
    private final Consumer<Slice> suspect;
    private final Consumer<ParityEvent.Count> counted;

    /** One warehouse's side of the comparison. */
    @FunctionalInterface
    interface Fingerprints {
        Map<Long, Fingerprint> of(Slice slice, Grouping grouping);
    }

    /** A group's fingerprint on both sides. */
    private record Group(long number, Fingerprint snowflake, Fingerprint clickhouse) {
        boolean differs() {
            return !snowflake.equals(clickhouse);
        }

        long rows() {
            return Math.max(snowflake.rows(), clickhouse.rows());
        }
    }

    ChecksumBisector(
            Table table,
            Fingerprints source,
            Fingerprints target,
            ComparisonSlices slices,
            Consumer<Slice> suspect,
            Consumer<ParityEvent.Count> counted) {
        this.source = source;
        this.target = target;
        this.slices = slices;
        this.targetThread = Waiting.daemon("fingerprints of " + table.target());
        this.hasTime = table.timeColumn().isPresent();
        this.fetchRows = FETCH_CELLS / Math.max(10, table.columns().size());
        this.suspect = suspect;
        this.counted = counted;
    }

    /** Returns the rows that Snowflake has in these minutes. */
    long search(Minutes minutes) {
        // With no time, all rows are in one minute, and its block would only be hashed twice.
        if (!hasTime || minutes.size() <= 4 * BLOCK) {
            return total(byMinute(minutes));
        }
        List<Group> blocks = groups(Slice.of(minutes), new Grouping.ByTime(BLOCK));
        // The last block is opened in any case, since its minutes are the ones on display.
        Group last = blocks.isEmpty() ? null : blocks.get(blocks.size() - 1);
        pack(
                        blocks,
                        block -> block.differs() || block.equals(last),
                        block -> Math.min(BLOCK, block.rows()),
                        MAX_GROUPS,
                        BLOCK)
                .forEach(opened -> byMinute(opened.within(minutes)));
        return total(blocks);
    }

    private List<Group> byMinute(Minutes minutes) {
        List<Group> groups = groups(Slice.of(minutes), new Grouping.ByTime(1));
        groups.forEach(group ->
                counted.accept(new ParityEvent.Count(group.number, group.snowflake.rows(), group.clickhouse.rows())));
        // Hashing a minute again costs a query, so it pays only where one or a few minutes hold the rows.
        long crowded = groups.stream().filter(Group::differs).count() > 10 ? fetchRows : CROWDED_ROWS;
        pack(groups, group -> group.differs() && group.rows() <= crowded, Group::rows, fetchRows, 1)
                .forEach(packed -> suspect.accept(Slice.of(packed.within(minutes))));
        groups.stream()
                .filter(group -> group.differs() && group.rows() > crowded)
                .forEach(this::byKey);
        return groups;
    }

    private void byKey(Group minute) {
        Minutes one = Minutes.around(List.of(minute.number));
        int modulus = (int) Math.min(MAX_SHARDS, minute.rows() / SHARD_ROWS + 2);
        List<Long> remainders = new ArrayList<>();
        long rows = 0;
        for (Group shard : groups(Slice.of(one), new Grouping.ByKey(modulus))) {
            if (shard.differs()) {
                remainders.add(shard.number);
                rows += shard.rows();
            }
            if (rows >= fetchRows || remainders.size() == MAX_SHARDS_PER_FETCH) {
                suspect.accept(new Slice(one, modulus, List.copyOf(remainders)));
                remainders.clear();
                rows = 0;
            }
        }
        if (!remainders.isEmpty()) {
            suspect.accept(new Slice(one, modulus, remainders));
        }
    }

    /** Packs the chosen groups into as few queries as the limit allows. Neighbours share a range, gaps and all. */
    private static List<Minutes> pack(
            List<Group> groups, Predicate<Group> chosen, ToLongFunction<Group> weight, long limit, int width) {
        List<Minutes> packs = new ArrayList<>();
        List<Minutes.Range> ranges = new ArrayList<>();
        long load = 0;
        boolean adjoins = false;
        for (Group group : groups) {
            if (!chosen.test(group)) {
                adjoins = false;
                continue;
            }
            if (!ranges.isEmpty()
                    && (load + weight.applyAsLong(group) > limit || ranges.size() == Minutes.MAX_RANGES)) {
                packs.add(new Minutes(List.copyOf(ranges)));
                ranges.clear();
                load = 0;
            }
            long from = adjoins && !ranges.isEmpty()
                    ? ranges.remove(ranges.size() - 1).from()
                    : group.number * width;
            ranges.add(new Minutes.Range(from, (group.number + 1) * width));
            load += weight.applyAsLong(group);
            adjoins = true;
        }
        if (!ranges.isEmpty()) {
            packs.add(new Minutes(ranges));
        }
        return packs;
    }

    private List<Group> groups(Slice slice, Grouping grouping) {
        CompletableFuture<Map<Long, Fingerprint>> pending =
                CompletableFuture.supplyAsync(() -> slices.ask(() -> target.of(slice, grouping)), targetThread);
        Map<Long, Fingerprint> snowflake = slices.ask(() -> source.of(slice, grouping));
        Map<Long, Fingerprint> clickhouse = Waiting.result(pending);
        return Stream.concat(snowflake.keySet().stream(), clickhouse.keySet().stream())
                .distinct()
                .sorted()
                .map(number -> new Group(
                        number,
                        snowflake.getOrDefault(number, Fingerprint.EMPTY),
                        clickhouse.getOrDefault(number, Fingerprint.EMPTY)))
                .toList();
    }

    private static long total(List<Group> groups) {
        return groups.stream().mapToLong(group -> group.snowflake.rows()).sum();
    }
}
