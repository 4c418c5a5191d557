package dev.thaw.relay;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.SourceTopic;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.liveness.Lease;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.KafkaConnectorTable;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Takes a table's writes from a topic of the user's into the live log, exactly once.
 *
 * @param quietFor the gate's, which bounds how long a handover waits for the earlier reader to stay silent
 */
public record Relay(
        Migration migration, KafkaClients kafka, SchemaRegistry registry, Environment environment, Duration quietFor)
        implements Role {
    private static final Duration SHORTEST_QUIET = Duration.ofSeconds(2);

    @Override
    public void run(Lease lease, TableControl control) {
        Table table = control.table();
        TopicConfig config = requireNonNull(control.defined().feed()).topic();
        SourceTopic topic = new SourceTopic(kafka, config.name());
        ProgressStore store = migration.progress(table);
        try (FencedWriter writer = migration.fence(table, RoleName.RELAY);
                TopicReader reader = kafka.reader()) {
            // `release` redefines and then fences, so no run that has missed it can write.
            if (!RoleName.RELAY.goesOn(control, migration.controlLog().current(table.target()))) {
                return;
            }
            RelayProgress stored = store.getSettled(ProgressStore.RELAY)
                    .orElseThrow(() -> ThawException.refused("The relay's offsets are gone from "
                            + migration.topics(table).state() + ". See docs/failures.md for the way on."));
            ChangeDecoder decoder = migration.decoder(control);
            LiveLogWriter log = new LiveLogWriter(
                    migration.logEnd(table),
                    RecordConverter.of(
                            control, decoder, registry, stored.layout(), CurrentRows.NONE, migration.clock()),
                    decoder.encoder(),
                    migration.grace(control),
                    writer);
            new RelayLoop(topic, handover(table, topic, config.start()), reader, log, writer, store, migration.clock())
                    .run(
                            lease,
                            stored,
                            () -> !migration
                                    .controlLog()
                                    .recent(table.target())
                                    .authority()
                                    .holdsSnowflakeChanges());
        }
    }

    private Handover handover(Table table, SourceTopic topic, TopicConfig.Start start) {
        return switch (start.from()) {
            case EARLIEST -> progress -> progress.handedOver(topic.beginnings());
            case LATEST -> progress -> progress.handedOver(topic.ends());
            case GROUP ->
                new GroupHandover(
                        topic, requireNonNull(start.group()), quiet(GroupHandover.LONGEST_QUIET), migration.clock());
            case CONNECTOR ->
                new ConnectorHandover(
                        topic,
                        quiet(ConnectorHandover.LONGEST_QUIET),
                        () -> migration
                                .progress(table)
                                .get(ProgressStore.BRIDGE)
                                .orElse(BridgeProgress.NONE),
                        () -> offsetsIn(table, topic),
                        migration.clock());
        };
    }

    private Duration quiet(Duration longest) {
        return Collections.max(List.of(SHORTEST_QUIET, Collections.min(List.of(quietFor, longest))));
    }

    private Map<Integer, Long> offsetsIn(Table table, SourceTopic topic) {
        try (Snowflake session = new Snowflake(environment, migration.name() + ":relay")) {
            return new KafkaConnectorTable(session, table.source()).nextOffsets(topic.name());
        }
    }
}
