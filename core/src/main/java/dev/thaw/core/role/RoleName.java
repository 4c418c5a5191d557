package dev.thaw.core.role;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.thaw.core.control.Phase;
import dev.thaw.core.control.TableControl;
import dev.thaw.core.table.Writers;
import java.util.Locale;

/** The roles that {@code thaw run} can play. */
public enum RoleName {
    BRIDGE,
    SINK_CLICKHOUSE,
    SINK_SNOWFLAKE,
    PARITY_MONITOR,
    FORWARDER;

    /**
     * When a migration ends, the sink of the warehouse that stays goes on, so that no producer is stranded. After an
     * abort the ClickHouse sink only writes dead letters.
     */
    public boolean serves(TableControl control) {
        boolean live = control.table().writers() == Writers.KAFKA;
        Phase phase = control.phase();
        return switch (this) {
            case BRIDGE, PARITY_MONITOR -> !phase.isOver();
            case SINK_CLICKHOUSE -> !phase.isOver() || live;
            case SINK_SNOWFLAKE -> live && phase != Phase.COMPLETE;
            case FORWARDER -> live;
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
