package dev.thaw.protocol;

import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * Every table of a migration at one glance. Asking it costs no request to Kafka.
 *
 * @param faults why a table's topics cannot be trusted
 * @param ends of the state topics and the live logs, as far as Kafka has answered
 */
public record Survey(
        Migration migration,
        Map<TargetName, TableControl> tables,
        Map<TargetName, String> faults,
        Map<TopicPartition, Long> ends) {
    /** A store that no survey has reached for this long asks Kafka by itself. */
    private static final Duration USABLE = Duration.ofSeconds(8);

    public ProgressStore progress(Table table) {
        return migration.progress(table).within(USABLE);
    }

    /** Whether all of the table's topics are as they were made, and have answered. */
    public boolean covers(TableControl control) {
        Topics topics = migration.topics(control.table());
        return ends.containsKey(new TopicPartition(topics.state(), 0))
                && IntStream.range(0, control.table().partitions())
                        .allMatch(partition -> ends.containsKey(new TopicPartition(topics.dual(), partition))
                                && (control.lastCutover() < 0
                                        || ends.containsKey(new TopicPartition(topics.main(), partition))));
    }

    public Positions dualEnd(Table table) {
        return end(table, migration.topics(table).dual(), 0);
    }

    /** See {@link LiveLogEnd#now}. */
    public Positions logEnd(Table table) {
        return progress(table).get(ProgressStore.FORWARDER).isEmpty()
                ? dualEnd(table)
                : end(table, migration.topics(table).main(), Positions.MAIN);
    }

    private Positions end(Table table, String topic, long base) {
        return Positions.of(IntStream.range(0, table.partitions())
                .mapToLong(partition -> base + ends.getOrDefault(new TopicPartition(topic, partition), 0L))
                .toArray());
    }
}
