package dev.thaw.operations.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.reconcile.Comparison;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ComparisonBarTest {
    @Test
    void theTimeLeftFollowsTheRateSoFar() {
        assertThat(ComparisonBar.text(new Comparison.Progress(2_000_000_000L, 10_000_000_000L), Duration.ofHours(3)))
                .endsWith(" 2,000,000,000 of about 10,000,000,000 rows compared, about 12h left.");
        assertThat(ComparisonBar.text(new Comparison.Progress(0, 50), Duration.ofSeconds(1)))
                .endsWith(" 0 of about 50 rows compared.");
    }
}
