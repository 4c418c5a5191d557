package dev.thaw.model.control;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The roles that {@code thaw run} can play. */
public enum RoleName {
    BRIDGE,
    SINK_CLICKHOUSE,
    SINK_SNOWFLAKE,
    PARITY_MONITOR,
    FORWARDER,
    RELAY;

    /**
     * When a migration ends, the sink of the warehouse that stays goes on, so that no producer is stranded. After an
     * abort the ClickHouse sink only writes dead letters.
     */
    public boolean serves(TableControl control) {
        Authority authority = control.authority();
        return !control.isCleaned()
                && switch (this) {
                    case BRIDGE, PARITY_MONITOR -> authority.underWay();
                    case SINK_CLICKHOUSE -> authority.underWay() || authority.hasProducers();
                    case SINK_SNOWFLAKE -> authority.needsSnowflakeSink();
                    case FORWARDER -> authority.hasProducers();
                    case RELAY -> control.defined().feed() != null && !control.isReleased();
                };
    }

    /** Whether a run that began under one state of the control log may go on under a later one. */
    public boolean goesOn(TableControl started, TableControl now) {
        return serves(now)
                && now.defined().equals(started.defined())
                && now.phase().isOver() == started.phase().isOver();
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
