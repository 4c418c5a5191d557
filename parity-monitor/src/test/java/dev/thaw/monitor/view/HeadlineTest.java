package dev.thaw.monitor.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.progress.BridgeProgress.ForeignWrites;
import dev.thaw.reconcile.gate.Assessment;
import dev.thaw.reconcile.gate.Assessment.State;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.reconcile.gate.Trouble;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeadlineTest {
    private static final Trouble DOWN = new Trouble("Down", "Thaw is not running.", "Start it.");
    private static final TableStatus READY = table("READY", Writers.KAFKA, Phase.DUAL_WRITE, State.READY);
    private static final TableStatus MIRROR = table("MIRROR", Writers.SNOWFLAKE, Phase.DUAL_WRITE, State.HEALTHY);
    private static final TableStatus MOVED = table("MOVED", Writers.KAFKA, Phase.CUT_OVER, State.HEALTHY);

    @Test
    void oneClosedGateClosesTheWholeAndIsNamed() {
        assertThat(Headline.of(List.of(READY, table("LATE", Writers.KAFKA, Phase.DUAL_WRITE, State.WAITING))))
                .extracting(Headline::title, Headline::summary, Headline::next)
                .containsExactly(
                        "Gate closed",
                        "None of the 2 tables has trouble. 1 is ready to be cut over.",
                        "LATE: next for LATE");
    }

    @Test
    void healthyTablesWithNoGateToPassDoNotCloseIt() {
        assertThat(Headline.of(List.of(MIRROR, MOVED, READY)))
                .extracting(Headline::state, Headline::next)
                .containsExactly(Headline.State.OPEN, "next for READY");
    }

    @Test
    void aMirrorsTroubleOrDoubtOutranksAnOpenGate() {
        assertThat(Headline.of(List.of(READY, table("BAD", Writers.SNOWFLAKE, Phase.DUAL_WRITE, State.TROUBLED, DOWN))))
                .extracting(Headline::title, Headline::summary, Headline::next)
                .containsExactly("Needs attention", "1 of 2 tables needs attention.", "BAD: next for BAD");
        assertThat(Headline.of(List.of(READY, table("OLD", Writers.SNOWFLAKE, Phase.DUAL_WRITE, State.UNKNOWN, DOWN)))
                        .title())
                .isEqualTo("Status unknown");
    }

    @Test
    void aTroubleThatTablesShareIsSaidOnce() {
        Headline headline = Headline.of(List.of(
                table("A", Writers.KAFKA, Phase.DUAL_WRITE, State.TROUBLED, DOWN),
                table("B", Writers.SNOWFLAKE, Phase.BACKFILL, State.TROUBLED, DOWN)));

        assertThat(headline.troubles()).containsExactly(new Headline.Shared(List.of("A", "B"), DOWN));
    }

    @Test
    void afterTheCutoverAllIsCalm() {
        assertThat(Headline.of(List.of(MIRROR, MOVED)))
                .extracting(Headline::state, Headline::title, Headline::next)
                .containsExactly(Headline.State.CALM, "Cut over", "next for MOVED");
        assertThat(Headline.of(List.of(table("DONE", Writers.KAFKA, Phase.COMPLETE, State.ENDED))))
                .extracting(Headline::state, Headline::title)
                .containsExactly(Headline.State.CALM, "Migration ended");
    }

    private static TableStatus table(String name, Writers writers, Phase phase, State state, Trouble... troubles) {
        return new TableStatus(
                name,
                name,
                writers == Writers.SNOWFLAKE,
                phase,
                Instant.EPOCH,
                new TableStatus.GateStatus(state == State.READY, List.of(), List.of()),
                new TableStatus.Work(null, null, null),
                new TableStatus.Parity(null, 0, 0, null),
                new TableStatus.Counts(0, 0, ForeignWrites.NONE, 0),
                TableStatus.Details.NONE,
                null,
                new Assessment(state, "", "", List.of(troubles), List.of(), "next for " + name));
    }
}
