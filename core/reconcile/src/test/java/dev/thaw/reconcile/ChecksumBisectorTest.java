package dev.thaw.reconcile;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.simulated.SimulatedMigration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChecksumBisectorTest {
    private Table table = SimulatedMigration.ORDERS;
    private final List<Slice> suspects = new ArrayList<>();
    private final AtomicInteger queries = new AtomicInteger();

    /** A row, reduced to what its fingerprint depends on. */
    private record Hashed(long minute, int key, long hash) {
        boolean isIn(Slice slice) {
            return slice.minutes().contains(minute) && slice.remainders().contains((long) key % slice.modulus());
        }

        long group(Grouping grouping) {
            return grouping instanceof Grouping.ByTime time
                    ? Math.floorDiv(minute, time.width())
                    : key % ((Grouping.ByKey) grouping).modulus();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 3_000, 1_000_000})
    void eachRowThatDiffersIsInOneSuspectSliceAndFewOthersAre(int minutes) {
        Random random = new Random(minutes);
        List<Hashed> source = rows(random, minutes);
        List<Hashed> target = new ArrayList<>(source);
        List<Hashed> different = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            different.add(target.remove(random.nextInt(target.size())));
        }
        Hashed changed = target.get(0);
        target.set(0, new Hashed(changed.minute, changed.key, changed.hash + 1));
        Hashed extra = new Hashed(-5_000, 0, 1);
        target.add(extra);
        different.addAll(List.of(changed, extra));

        assertThat(search(source, target)).isEqualTo(source.size());

        assertThat(different)
                .allSatisfy(row -> assertThat(suspects).filteredOn(row::isIn).hasSize(1));
        assertThat(source)
                .filteredOn(row -> suspects.stream().anyMatch(row::isIn))
                .hasSizeLessThan(500);
        assertThat(queries).hasValueLessThan(8);
    }

    @Test
    void equalTablesTakeTwoQueriesAndHaveNoSuspect() {
        List<Hashed> rows = rows(new Random(1), 1_000_000);

        search(rows, rows);

        assertThat(suspects).isEmpty();
        assertThat(queries).hasValue(2);
    }

    @Test
    void aTableWithNoTimeIsHashedOnce() {
        table = Tables.of("ID", "ID NUMBER");
        List<Hashed> rows = List.of(new Hashed(Minutes.NONE, 1, 1), new Hashed(Minutes.NONE, 2, 2));

        assertThat(search(rows, rows)).isEqualTo(2);

        assertThat(queries).hasValue(1);
    }

    @Test
    void scatteredDifferencesAreFetchedInQueriesOfFewRanges() {
        List<Hashed> source = IntStream.range(0, 1_000)
                .mapToObj(key -> new Hashed(key, key, 1))
                .toList();

        search(source, source.stream().filter(row -> row.key % 2 == 0).toList());

        assertThat(suspects).map(slice -> slice.minutes().ranges().size()).containsExactly(200, 200, 100);
    }

    private static List<Hashed> rows(Random random, int minutes) {
        return IntStream.range(0, 20_000)
                .mapToObj(key -> new Hashed(random.nextInt(minutes), key, random.nextLong()))
                .toList();
    }

    private long search(List<Hashed> source, List<Hashed> target) {
        ChecksumBisector.Fingerprints counted = (slice, grouping) -> {
            queries.incrementAndGet();
            return fingerprints(source).of(slice, grouping);
        };
        return new ChecksumBisector(
                        table,
                        counted,
                        fingerprints(target),
                        ComparisonSlices.whole(Minutes.ALL),
                        suspects::add,
                        count -> {})
                .search(Minutes.ALL);
    }

    private static ChecksumBisector.Fingerprints fingerprints(List<Hashed> rows) {
        return (slice, grouping) -> rows.stream()
                .filter(row -> row.isIn(slice))
                .collect(toMap(row -> row.group(grouping), row -> new Fingerprint(1, row.hash), Fingerprint::plus));
    }

    /** A query can take an hour, and the common pool has fewer threads than the machine has cores. */
    @Test
    void clickHouseIsAskedOnAThreadThatNoOtherTableNeeds() {
        AtomicReference<String> thread = new AtomicReference<>();
        Minutes minutes = Minutes.around(List.of(1L));

        new ChecksumBisector(
                        table,
                        (slice, grouping) -> Map.of(),
                        (slice, grouping) -> {
                            thread.set(Thread.currentThread().getName());
                            return Map.of();
                        },
                        ComparisonSlices.whole(minutes),
                        suspect -> {},
                        count -> {})
                .search(minutes);

        assertThat(thread).hasValue("fingerprints of d.orders");
    }
}
