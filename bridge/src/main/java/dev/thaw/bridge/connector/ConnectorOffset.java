package dev.thaw.bridge.connector;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SchemaStamp;
import dev.thaw.model.version.SourceOffset;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The offset that Connect keeps for the connector.
 *
 * @param from all changes up to here have been emitted
 * @param to the end of a window that was begun. Its changes come in a fixed order, so a count says where to resume
 * @param done how many changes of that window have been emitted
 */
record ConnectorOffset(SourceOffset from, @Nullable SourceOffset to, long done) {
    static ConnectorOffset of(Map<String, ?> stored) {
        return new ConnectorOffset(
                read(stored::get, "from_"),
                stored.get("to_time") == null ? null : read(stored::get, "to_"),
                ((Number) requireNonNull(stored.get("done"))).longValue());
    }

    Map<String, Object> toMap() {
        Map<String, Object> stored = new TreeMap<>(Map.of("done", done));
        write(from, "from_", stored::put);
        if (to != null) {
            write(to, "to_", stored::put);
        }
        return stored;
    }

    /** The same for less, given that of another offset in the same window. */
    Map<String, Object> toMap(Map<String, Object> ofWindow) {
        Map<String, Object> stored = new TreeMap<>(ofWindow);
        stored.put("done", done);
        return stored;
    }

    static void write(SourceOffset offset, String prefix, BiConsumer<String, String> fields) {
        fields.accept(prefix + "time", offset.time().toString());
        fields.accept(
                prefix + "positions",
                offset.positions().values().stream().map(String::valueOf).collect(joining(",")));
        fields.accept(prefix + "table_created", offset.tableCreated());
        SchemaStamp stamp = offset.schema();
        if (stamp != null) {
            fields.accept(prefix + "schema", stamp.lastDdl() + " " + stamp.columns() + " " + stamp.digest());
        }
    }

    static SourceOffset read(Function<String, @Nullable Object> fields, String prefix) {
        Function<String, String> text = name -> (String) requireNonNull(fields.apply(prefix + name));
        List<Long> positions = Stream.of(text.apply("positions").split(",", -1))
                .filter(one -> !one.isEmpty())
                .map(Long::valueOf)
                .toList();
        SourceOffset offset = new SourceOffset(
                Instant.parse(text.apply("time")), new Positions(positions), text.apply("table_created"));
        if (fields.apply(prefix + "schema") == null) {
            return offset;
        }
        String[] stamp = text.apply("schema").split(" ", -1);
        return offset.stamped(new SchemaStamp(Instant.parse(stamp[0]), Integer.parseInt(stamp[1]), stamp[2]));
    }
}
