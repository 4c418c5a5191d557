package dev.thaw.monitor.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.control.Phase;
import dev.thaw.core.gate.Gate;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.core.state.BridgeProgress.Sightings;
import dev.thaw.monitor.view.Headline.State;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeadlineTest {
    private static final TableStatus READY = table("READY", false, Phase.DUAL_WRITE);
    private static final TableStatus MIRROR = table("MIRROR", true, Phase.DUAL_WRITE, Gate.Name.PHASE);
    private static final TableStatus MOVED = table("MOVED", false, Phase.CUT_OVER, Gate.Name.PHASE);

    @Test
    void oneClosedGateClosesTheWholeAndIsNamed() {
        Headline headline = Headline.of(List.of(READY, table("LATE", false, Phase.DUAL_WRITE, Gate.Name.LAG)));

        assertThat(headline.state()).isEqualTo(State.CLOSED);
        assertThat(headline.next()).isEqualTo("LATE: next for LATE");
        assertThat(headline.conditions())
                .filteredOn(condition -> !condition.met())
                .containsExactly(new Gate.Condition(Gate.Name.LAG, false, "LATE: LAG"));
    }

    @Test
    void tablesWithNoGateToPassDoNotCloseIt() {
        Headline headline = Headline.of(List.of(MIRROR, MOVED, READY));

        assertThat(headline.state()).isEqualTo(State.OPEN);
        assertThat(headline.next()).isEqualTo("next for READY");
    }

    @Test
    void afterTheCutoverOnlyTroubleIsAlarming() {
        assertThat(Headline.of(List.of(MIRROR, MOVED)))
                .extracting(Headline::state, Headline::title, Headline::next)
                .containsExactly(State.CALM, "Cut over", "next for MOVED");
        assertThat(Headline.of(List.of(MOVED, table("BAD", true, Phase.DUAL_WRITE, Gate.Name.EQUAL)))
                        .state())
                .isEqualTo(State.TROUBLED);
        assertThat(Headline.of(List.of(table("DONE", false, Phase.COMPLETE, Gate.Name.FRESH))))
                .extracting(Headline::state, Headline::title)
                .containsExactly(State.CALM, "Migration ended");
    }

    private static TableStatus table(String source, boolean mirrored, Phase phase, Gate.Name... unmet) {
        Gate gate = new Gate(Stream.of(Gate.Name.values())
                .map(name -> new Gate.Condition(name, !List.of(unmet).contains(name), name.name()))
                .toList());
        return new TableStatus(
                source,
                "target",
                mirrored,
                phase,
                Instant.EPOCH,
                new TableStatus.GateStatus(gate.isOpen(), gate.reasons(), gate.conditions()),
                null,
                null,
                0,
                0,
                Sightings.NONE,
                0,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                "next for " + source);
    }
}
