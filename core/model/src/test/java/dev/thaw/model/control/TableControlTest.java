package dev.thaw.model.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Tables;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableControlTest {
    private static final ControlRecord.Signature SIGNATURE = new ControlRecord.Signature("test", Instant.EPOCH);

    private static ControlRecord.Defined defined(String... columns) {
        return new ControlRecord.Defined(Tables.of("ID", columns), 1, Map.of(), SIGNATURE);
    }

    @Test
    void aNewColumnIsItsOwnRequestForARepair() {
        TableControl control = TableControl.of(defined("ID NUMBER"));

        assertThat(control.apply(7, defined("ID NUMBER")).repairRequested()).isEqualTo(-1);
        assertThat(control.apply(7, defined("ID NUMBER", "NOTE VARCHAR")).repairRequested())
                .isEqualTo(7);
    }

    @Test
    void onlyARequestThatAnOperatorMadeCountsAsTheirs() {
        TableControl control = TableControl.of(defined("ID NUMBER"));
        ControlRecord.Signature bridge = ControlRecord.Signature.ofBridge(Clock.systemUTC());

        TableControl later = control.apply(1, new ControlRecord.RepairRequested(control.target(), SIGNATURE))
                .apply(2, defined("ID NUMBER", "NOTE VARCHAR"))
                .apply(3, new ControlRecord.RepairRequested(control.target(), bridge));

        assertThat(later.repairs()).isEqualTo(new TableControl.RepairRequests(1, 3));
    }
}
