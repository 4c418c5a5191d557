package dev.thaw.reconcile;

import dev.thaw.clickhouse.rows.ForeignTable;
import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.model.Waiting;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.snowflake.SourceRows;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a source, as of one time, with a table that someone else fills. That has no versions, so it has to stand still meanwhile.
 * Equal tables cost one scan on each side.
 */
public final class ForeignComparison {
    private static final int SHARD_ROWS = 100;
    private static final int MAX_SHARDS = 1 << 17;
    private static final int MAX_SHARDS_PER_FETCH = 2_000;
    private static final int FETCH_CELLS = 1_000_000;

    /** Each fetch scans both tables, and more differences than this tell nothing new. */
    private static final int ENOUGH = 1_000;

    private final Table table;
    private final SourceRows source;
    private final ForeignTable other;
    private final Instant time;
    private final Findings findings = new Findings();

    /** How many more times Snowflake has each row than the other table. */
    private final Map<Found, Long> surplus = new LinkedHashMap<>();

    private boolean stoppedEarly;

    /** A row of either side. Its content is the same exactly if the rows are. */
    private record Found(String key, List<@Nullable Object> content) {}

    /** @param source reads the table of {@link ForeignTable#table} */
    public ForeignComparison(SourceRows source, ForeignTable other, Instant time) {
        this.table = other.table();
        this.source = source;
        this.other = other;
        this.time = time;
    }

    /** Whether there may be more differences than were counted. */
    public boolean hasStoppedEarly() {
        return stoppedEarly;
    }

    /** @param rows about how many the source has */
    public Findings run(long rows) {
        int modulus = (int) Math.min(MAX_SHARDS, rows / SHARD_ROWS + 2);
        Grouping.ByKey grouping = new Grouping.ByKey(modulus);
        CompletableFuture<Map<Long, Fingerprint>> pending = CompletableFuture.supplyAsync(
                () -> other.fingerprints(grouping), Waiting.daemon("fingerprints of " + table.target()));
        Map<Long, Fingerprint> expected = source.fingerprints(time, Slice.of(Minutes.ALL), grouping);
        Map<Long, Fingerprint> actual = Waiting.result(pending);
        expected.values().forEach(shard -> findings.compared(shard.rows()));

        List<Long> remainders = new ArrayList<>();
        long load = 0;
        for (long shard = 0; shard < modulus; shard++) {
            Fingerprint one = expected.getOrDefault(shard, Fingerprint.EMPTY);
            Fingerprint two = actual.getOrDefault(shard, Fingerprint.EMPTY);
            if (!one.equals(two)) {
                remainders.add(shard);
                load += Math.max(one.rows(), two.rows()) * table.columns().size();
            }
            if (!remainders.isEmpty()
                    && (load >= FETCH_CELLS || remainders.size() == MAX_SHARDS_PER_FETCH || shard == modulus - 1)) {
                stoppedEarly = findings.total() >= ENOUGH;
                if (stoppedEarly) {
                    break;
                }
                fetch(new Slice(Minutes.ALL, modulus, List.copyOf(remainders)));
                remainders.clear();
                load = 0;
            }
        }
        settle();
        return findings;
    }

    /** Only the values decide, since JSON has many spellings. Those may put a row into another shard, unless a key chooses that. */
    private void fetch(Slice slice) {
        source.rows(time, slice).drain(row -> {
            findings.fetched(1);
            surplus.merge(new Found(table.keyOf(table.identityOf(row)), table.content(row)), 1L, Long::sum);
        });
        other.rows(slice).drain(row -> surplus.merge(found(row), -1L, Long::sum));
        surplus.values().removeIf(count -> count == 0);
        if (table.keyColumns().stream().allMatch(column -> column.sourceType().comparesAlike())) {
            settle();
        } else if ((long) surplus.size() * table.columns().size() > FETCH_CELLS) {
            throw ThawException.unavailable(
                    table + " has no column by which to pair its rows, and too many of them differ in"
                            + " their text. Compare it with `thaw compare`.");
        }
    }

    /** Of the rows that are left over, two with one key are a changed row. */
    private void settle() {
        Map<String, Deque<Found>> extra = new LinkedHashMap<>();
        surplus.forEach((row, count) -> LongStream.range(count, 0)
                .forEach(each -> extra.computeIfAbsent(row.key, key -> new ArrayDeque<>())
                        .add(row)));
        surplus.forEach((row, count) -> LongStream.range(0, count).forEach(each -> {
            Found partner = extra.getOrDefault(row.key, new ArrayDeque<>()).poll();
            report(partner == null ? Difference.Kind.MISSING : Difference.Kind.CHANGED, row, partner);
        }));
        extra.values().forEach(rows -> rows.forEach(row -> report(Difference.Kind.EXTRA, row, null)));
        surplus.clear();
    }

    /** What stands for a value that does not fit. It equals none of Snowflake's. */
    private record Unfit(Object text) {
        @Override
        public String toString() {
            return text.toString();
        }
    }

    private Found found(ForeignTable.ForeignRow row) {
        List<@Nullable Object> content = table.content(row.row());
        for (int i = 0; i < content.size(); i++) {
            Object unfit = row.unfit().get(i);
            if (unfit != null) {
                content.set(i, new Unfit(unfit));
            }
        }
        return new Found(table.keyOf(table.identityOf(new Row(content))), content);
    }

    private void report(Difference.Kind kind, Found row, @Nullable Found partner) {
        findings.add(kind, Minutes.NONE, true, () -> {
            List<Difference.Cell> cells = new ArrayList<>();
            for (int i = 0; partner != null && i < row.content.size(); i++) {
                if (!Objects.equals(row.content.get(i), partner.content.get(i))) {
                    cells.add(Mismatch.cell(table.columns().get(i), row.content.get(i), partner.content.get(i)));
                }
            }
            return new Difference(kind, Formats.excerpt(row.key, Mismatch.MAX_TEXT), Minutes.NONE, cells, null);
        });
    }
}
