package dev.thaw.bridge;

import dev.thaw.core.Stored;
import dev.thaw.core.config.Environment;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Adapts a {@link SourceReader} to Kafka Connect. Offsets go unused, since the consumer commits its own progress. */
public final class SnowflakeSourceTask extends SourceTask {
    private Map<String, String> properties = Map.of();
    private @Nullable SourceReader reader;

    @Override
    public void start(Map<String, String> given) {
        properties = given;
    }

    @Override
    public List<SourceRecord> poll() {
        // Opened here, since the engine reports a failure to start without its cause.
        if (reader == null) {
            reader = new SourceReader(
                    SnowflakeSourceConnector.decode(properties, SnowflakeSourceConnector.PLAN, ReadPlan.class),
                    SnowflakeSourceConnector.decode(properties, SnowflakeSourceConnector.LOGIN, Environment.class));
        }
        return reader.next().map(event -> new SourceRecord(Map.of(), Map.of(), "changes", null, event)).stream()
                .toList();
    }

    @Override
    public String version() {
        return Integer.toString(Stored.FORMAT);
    }

    @Override
    public void stop() {
        if (reader != null) {
            reader.close();
        }
    }
}
