package dev.thaw.simulation;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.simulated.SimulatedKafka;
import dev.thaw.simulated.SimulatedTopic;
import dev.thaw.simulated.World;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;

/** A topic of the user's with Debezium's events for one table, which the relay has already taken over. */
final class SimulatedFeed {
    private final World world;
    private final SimulatedTopic topic;

    SimulatedFeed(World world, SimulatedKafka kafka) {
        this.world = world;
        this.topic = kafka.topic("events." + world.table.target());
    }

    TopicFeed definition() {
        return new TopicFeed(
                new TopicConfig(topic.name(), TopicConfig.Format.DEBEZIUM, TopicConfig.Start.parse("latest")),
                Map.of());
    }

    RelayProgress handedOver() {
        return RelayProgress.before(topic.name(), topic.id()).handedOver(Map.of());
    }

    boolean isRelayed(RelayProgress progress) {
        return progress.reached(topic.ends());
    }

    /** Either row may be null. Each event has a later timestamp than the last, which is all that orders the partitions. */
    void send(int partition, Row before, Row after) {
        String operation = after == null ? "d" : world.table.hasKey() ? "u" : "c";
        world.pass(Duration.ofMillis(1));
        topic.send(
                partition,
                world.millis(),
                "key",
                "{'op': '%s', 'before': %s, 'after': %s}".formatted(operation, json(before), json(after)));
    }

    private String json(Row row) {
        return row == null
                ? "null"
                : world.table.sourceColumns().stream()
                        .map(column -> field(column, row))
                        .collect(joining(", ", "{", "}"));
    }

    private String field(Column column, Row row) {
        Object value = row.get(world.table.columns().indexOf(column));
        if (value instanceof Instant time) {
            value = LocalDateTime.ofInstant(time, ZoneOffset.UTC).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
        }
        return "'" + column.sourceName() + "': " + (value instanceof String text ? "'" + text + "'" : value);
    }
}
