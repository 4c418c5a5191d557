package dev.thaw.runtime.role;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What the roles learn of the commands that wait for them. */
class HurryTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final ProgressStore store = it.progress;

    private void pass(long millis) {
        it.world.pass(Duration.ofMillis(millis));
    }

    @Test
    void theRolesCalmDownASecondAfterTheWaitHasEnded() {
        store.hurry();
        store.endHurry();
        assertThat(store.isHurried()).isTrue();

        pass(1_100);

        assertThat(store.isHurried()).isFalse();
        assertThat(store.isHurriedLookDue(Instant.EPOCH, Duration.ZERO)).isFalse();
    }

    @Test
    void aCommandThatStillWaitsKeepsTheRolesInAHurryWithNoGap() {
        store.hurry();
        store.endHurry();

        for (int poll = 0; poll < 300; poll++) {
            pass(100);
            assertThat(store.isHurried()).isTrue();
            store.hurry();
        }
    }

    @Test
    void theRequestOfACommandThatIsKilledRunsOut() {
        store.hurry();

        pass(10_100);

        assertThat(store.isHurried()).isFalse();
    }

    @Test
    void looksAreCloseTogetherUntilTheyShowTheTimeOfTheRequest() {
        Duration settle = Duration.ofSeconds(2);
        store.hurry();
        pass(2_000);
        Instant last = it.world.instant();
        assertThat(store.isHurriedLookDue(last, settle)).isFalse();

        pass(300);
        assertThat(store.isHurriedLookDue(last, settle)).isTrue();
        assertThat(store.isHurriedLookDue(last, Duration.ZERO)).isFalse();

        pass(800);
        assertThat(store.isHurriedLookDue(last, Duration.ZERO)).isTrue();
    }
}
