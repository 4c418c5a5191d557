package dev.thaw.bridge;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.Stored;
import dev.thaw.core.config.Environment;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.SourceConnector;

/** A Kafka Connect source that reads one Snowflake table, and nothing else, as {@link SourceEvent}s. */
public final class SnowflakeSourceConnector extends SourceConnector {
    static final String PLAN = "thaw.plan";

    /** The engine masks a property whose name ends like this. */
    static final String LOGIN = "thaw.login.secret";

    private Map<String, String> properties = Map.of();

    static Map<String, String> properties(ReadPlan plan, Environment environment) {
        Map<String, String> login = new HashMap<>(environment.variables());
        login.keySet().removeIf(name -> !name.startsWith("SNOWFLAKE_"));
        return Map.of(PLAN, encode(plan), LOGIN, encode(new Environment(login)));
    }

    /** Base64, so that nothing in a name or a password reads as one of the engine's placeholders. */
    private static String encode(Object value) {
        return Base64.getEncoder().encodeToString(Stored.write(value));
    }

    static <T> T decode(Map<String, String> properties, String name, Class<T> type) {
        return Stored.read(Base64.getDecoder().decode(requireNonNull(properties.get(name))), type);
    }

    @Override
    public void start(Map<String, String> given) {
        properties = given;
    }

    @Override
    public Class<? extends Task> taskClass() {
        return SnowflakeSourceTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(properties);
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef()
                .define(PLAN, ConfigDef.Type.STRING, ConfigDef.Importance.HIGH, "The table, and where to resume.")
                .define(LOGIN, ConfigDef.Type.PASSWORD, ConfigDef.Importance.HIGH, "The SNOWFLAKE_ variables.");
    }

    @Override
    public String version() {
        return Integer.toString(Stored.FORMAT);
    }

    @Override
    public void stop() {
        properties = Map.of();
    }
}
