package dev.thaw.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Minutes;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.protocol.parity.Difference;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.reconcile.gate.Ledger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;

class FindingsTest {
    private static final int MINUTES = 1_000;

    @Test
    void eachOfTheLatestMinutesReadsDifferentHoweverManyOthersAre() {
        Ledger ledger = compare(minute -> true);

        assertThat(ledger.differentMinutes()).isEqualTo(MINUTES);
        assertThat(ledger.latest()).hasSize(150).extracting(ledger::verdict).containsOnly(Ledger.Verdict.DIFFERENT);
        assertThat(ledger.different()).hasSizeLessThanOrEqualTo(250);
    }

    @Test
    void aLatestMinuteThatDoesNotDifferIsNotCalledDifferent() {
        Ledger ledger = compare(minute -> minute % 2 == 0);

        assertThat(ledger.differentMinutes()).isEqualTo(MINUTES / 2);
        assertThat(ledger.latest())
                .allMatch(minute -> (ledger.verdict(minute) == Ledger.Verdict.DIFFERENT) == (minute.minute() % 2 == 0));
    }

    private static Ledger compare(LongPredicate differs) {
        Findings findings = new Findings();
        for (long minute = 0; minute < MINUTES; minute++) {
            findings.count(new ParityEvent.Count(minute, 1L, 1));
            Difference row = new Difference(Difference.Kind.CHANGED, "1", minute, List.of(), null);
            if (differs.test(minute)) {
                findings.add(row.kind(), minute, true, () -> row);
            }
        }
        Checkpoint checkpoint = new Checkpoint(1, new SourceOffset(Instant.EPOCH, Positions.start(1), ""), 0);
        return Ledger.EMPTY.apply(
                findings.reading(new ParityEvent.Start(0, ""), checkpoint, checkpoint.positions(), Minutes.ALL),
                Duration.ofMinutes(1));
    }
}
