package dev.thaw.relay.handover;

import dev.thaw.model.table.Row;
import dev.thaw.snowflake.KafkaConnectorTable;
import java.util.Map;

/** What a handover reads of the connector's table: see {@link KafkaConnectorTable}. Each call scans it. */
public interface ConnectorRows {
    KafkaConnectorTable.Loaded loaded(Map<Integer, Long> since);

    Map<KafkaConnectorTable.Place, Row> rowsFrom(Map<Integer, Long> offsets);
}
