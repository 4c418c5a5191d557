package dev.thaw.liveness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.ThawException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The renewals run on the test's own thread. */
class ClaimTest {
    private static final Duration LASTS = Duration.ofMillis(20);
    private static final Clock CLOCK = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);

    private final List<Instant> written = new ArrayList<>();
    private final List<Runnable> threads = new ArrayList<>();
    private Claim claim;

    @Test
    void itIsWrittenBeforeItIsHeldAndNeverAfterItIsClosed() {
        claim = new Claim(LASTS, CLOCK, written::add).hold(threads::add);
        assertThat(written).containsExactly(Instant.EPOCH.plus(LASTS));

        claim.close();
        threads.get(0).run();

        assertThat(written).hasSize(1);
    }

    @Test
    void aRenewalThatFailsIsFollowedByTheNext() {
        claim = new Claim(LASTS, CLOCK, until -> {
            written.add(until);
            if (written.size() == 2) {
                throw ThawException.unavailable("Kafka is down.");
            } else if (written.size() == 4) {
                claim.close();
            }
        });

        claim.hold(Runnable::run);

        assertThat(written).hasSize(4);
    }

    @Test
    void oneThatCannotBeWrittenAtFirstIsNotHeld() {
        claim = new Claim(LASTS, CLOCK, until -> {
            throw ThawException.unavailable("Kafka is down.");
        });

        assertThatThrownBy(() -> claim.hold(threads::add)).hasMessage("Kafka is down.");
        assertThat(threads).isEmpty();
    }
}
