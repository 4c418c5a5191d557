package dev.thaw.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Tables;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ChecksumBisectorTest {
    /** A query can take an hour, and the common pool has fewer threads than the machine has cores. */
    @Test
    void clickHouseIsAskedOnAThreadThatNoOtherTableNeeds() {
        AtomicReference<String> thread = new AtomicReference<>();
        Minutes minutes = Minutes.around(List.of(1L));

        new ChecksumBisector(
                        Tables.of("ID", "ID NUMBER"),
                        (slice, grouping) -> Map.of(),
                        (slice, grouping) -> {
                            thread.set(Thread.currentThread().getName());
                            return Map.of();
                        },
                        ComparisonSlices.whole(minutes),
                        suspect -> {},
                        count -> {})
                .search(minutes);

        assertThat(thread).hasValue("fingerprints of d.t");
    }
}
