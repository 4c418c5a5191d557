package dev.thaw.core.role;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.thaw.core.control.Authority;
import dev.thaw.core.control.TableControl;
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
        Authority authority = Authority.of(control);
        return switch (this) {
            case BRIDGE, PARITY_MONITOR -> authority.underWay();
            case SINK_CLICKHOUSE -> authority.underWay() || authority.hasProducers();
            case SINK_SNOWFLAKE -> authority.needsSnowflakeSink();
            case FORWARDER -> authority.hasProducers();
        };
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
