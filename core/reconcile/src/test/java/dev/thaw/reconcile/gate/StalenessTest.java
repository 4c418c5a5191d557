package dev.thaw.reconcile.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Tables;
import dev.thaw.protocol.progress.SourceInputs;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StalenessTest {
    private static final Table TABLE = Tables.of("ID", "ID NUMBER");
    private static final ControlRecord.Signature SIGNED = new ControlRecord.Signature("test", Instant.EPOCH);

    @Test
    void aViewIsStaleWhileClickHouseDecidesTheRowsOfATableUnderIt() {
        SourceInputs view = reading(TABLE.source(), null);

        assertThat(certainty(view, Phase.DUAL_WRITE, Phase.CUT_OVER)).hasValue(true);
        assertThat(certainty(view, Phase.DUAL_WRITE, Phase.CUT_OVER, Phase.COMPLETE))
                .hasValue(true);
        assertThat(certainty(view, Phase.DUAL_WRITE, Phase.CUT_OVER, Phase.DUAL_WRITE))
                .isEmpty();
        assertThat(certainty(view, Phase.ABORTED)).isEmpty();
    }

    @Test
    void aViewThatHidesWhatItReadsIsInDoubtOnceAnyTableHasLeft() {
        SourceName other = TABLE.source().sibling("OTHER");

        assertThat(certainty(reading(other, null), Phase.DUAL_WRITE, Phase.CUT_OVER))
                .isEmpty();
        assertThat(certainty(reading(other, "It is secure."), Phase.DUAL_WRITE)).isEmpty();
        assertThat(certainty(reading(other, "It is secure."), Phase.DUAL_WRITE, Phase.CUT_OVER))
                .hasValue(false);
    }

    private static SourceInputs reading(SourceName table, String hidden) {
        return new SourceInputs("", Instant.EPOCH, true, List.of(table), hidden);
    }

    private static Optional<Boolean> certainty(SourceInputs view, Phase... history) {
        TableControl control = TableControl.of(new ControlRecord.Defined(TABLE, 1, Map.of(), SIGNED));
        for (Phase phase : history) {
            control = control.apply(
                    control.revision() + 1,
                    new ControlRecord.Transition(TABLE.target(), control.revision(), phase, List.of(), null, SIGNED));
        }
        return Staleness.of(view, List.of(control)).map(Staleness::certain);
    }
}
