package dev.thaw.relay;

import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import dev.thaw.simulated.SimulatedClock;
import java.util.Map;
import java.util.Optional;

public final class Feeds {
    private Feeds() {}

    public static TopicFeed of(TopicConfig.Format format, Map<String, String> defaults) {
        return new TopicFeed(new TopicConfig("events", format, TopicConfig.Start.parse("earliest")), defaults);
    }

    public static RecordConverter converter(Table table, TopicFeed feed, CurrentRows rows) {
        return new RecordConverter(
                table, feed, id -> Optional.empty(), RelayProgress.Layout.NONE, rows, new SimulatedClock());
    }
}
