package dev.thaw.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.junit.jupiter.api.Test;

class FailuresTest {
    @Test
    void anUnexpectedFailureGivesTheNextStepFirstAndOneSafeLineOfDetail() {
        Throwable failure =
                new CompletionException(new IllegalStateException("two\nlines \u001b[2J" + "x".repeat(999)));

        assertThat(Failures.explain(failure).getMessage())
                .containsSubsequence("Run the command again with --verbose", "IllegalStateException, two lines")
                .doesNotContain("java.lang", "\u001b")
                .hasSizeLessThan(500);
        assertThat(Failures.explainInRole(failure).getMessage())
                .contains("`thaw run --verbose`")
                .doesNotContain("Run the command again");
    }

    @Test
    void aLackOfMemoryOrOfReplicasIsNotCalledUnexpected() {
        assertThat(Failures.explainInRole(new CompletionException(new OutOfMemoryError("Java heap space"))))
                .hasMessageContaining("THAW_OPTS=-Xmx");
        assertThat(Failures.explain(new KafkaException(new NotEnoughReplicasException("Too few in sync."))))
                .hasMessageContainingAll("Kafka", "Too few in sync.", "`thaw check`");
    }
}
