package dev.thaw.relay;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.liveness.Lease;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.control.TopicFeed;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.kafka.FencedWriter;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayAnswers;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.protocol.wire.SchemaRegistry;
import dev.thaw.relay.format.ConnectorShape;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import dev.thaw.relay.handover.ConnectorDoubts;
import dev.thaw.relay.handover.ConnectorHandover;
import dev.thaw.relay.handover.ConnectorRows;
import dev.thaw.relay.handover.EarliestHandover;
import dev.thaw.relay.handover.GroupHandover;
import dev.thaw.relay.handover.Handover;
import dev.thaw.relay.handover.LoadedRecords;
import dev.thaw.relay.handover.RowSamples;
import dev.thaw.relay.lookup.LatestRows;
import dev.thaw.runtime.role.Role;
import dev.thaw.snowflake.KafkaConnectorTable;
import dev.thaw.snowflake.SimilarRows;
import dev.thaw.snowflake.SkipGuard;
import dev.thaw.snowflake.Snowflake;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Takes a table's writes from a topic of the user's into the live log, exactly once.
 *
 * @param quietFor the gate's, which bounds how long a handover waits for the earlier reader to stay silent
 */
public record Relay(Migration migration, SchemaRegistry registry, Environment environment, Duration quietFor)
        implements Role {
    private static final Duration SHORTEST_QUIET = Duration.ofSeconds(2);

    @Override
    public void run(Lease lease, TableControl control) {
        Table table = control.table();
        TopicFeed feed = requireNonNull(control.defined().feed());
        TopicView topic = migration.broker().topic(feed.topic().name());
        ProgressStore store = migration.progress(table);
        try (FencedWriter writer = migration.fence(table, RoleName.RELAY);
                TopicReader reader = migration.broker().reader()) {
            // `release` redefines and then fences, so no run that has missed it can write.
            if (!RoleName.RELAY.goesOn(control, migration.controlLog().current(table.target()))) {
                return;
            }
            RelayProgress stored = store.getSettled(ProgressStore.RELAY)
                    .orElseThrow(() -> ThawException.refused("The relay's offsets are gone from "
                            + migration.topics(table).state() + ". See docs/failures.md for the way on."));
            ChangeDecoder decoder = migration.decoder(control);
            // It reads records out of turn, so what it learns from them must not reach the converter that writes.
            RecordConverter sampler = RecordConverter.of(
                    control, decoder, registry, stored.layout(), CurrentRows.NONE, migration.clock());
            Predicate<String> confirmed = question -> store.get(RelayAnswers.ENTRY)
                    .orElse(RelayAnswers.NONE)
                    .confirmed()
                    .contains(question);
            try (LatestRows rows = LatestRows.of(migration, control, environment, sampler::keyOf)) {
                RecordConverter converter =
                        RecordConverter.of(control, decoder, registry, stored.layout(), rows, migration.clock());
                new RelayLoop(
                                topic,
                                handover(new RowSamples(table, feed, sampler::changes), topic, confirmed),
                                reader,
                                new BatchConverter(table, converter, decoder.encoder(), rows),
                                new LiveLogWriter(migration.logEnd(table), migration.grace(control), writer),
                                confirmed,
                                migration.clock())
                        .run(lease, stored, () -> feedsSnowflake(table));
            }
        }
    }

    private Handover handover(RowSamples samples, TopicView topic, Predicate<String> confirmed) {
        Table table = samples.table();
        TopicConfig.Start start = samples.feed().topic().start();
        LoadedRecords loaded = new LoadedRecords(
                topic,
                samples,
                // After the cutover Snowflake may be switched off.
                rows -> rows.isEmpty() || !feedsSnowflake(table)
                        ? Collections.nCopies(rows.size(), 0L)
                        : inSnowflake(table, session -> new SimilarRows(session, table).count(rows)),
                quiet(GroupHandover.LONGEST_QUIET),
                migration.clock());
        ConnectorDoubts doubts = new ConnectorDoubts(topic, connectorRows(table, topic.name()), samples);
        return switch (start.from()) {
            case EARLIEST -> new EarliestHandover(topic, loaded, confirmed);
            case LATEST -> progress -> progress.handedOver(topic.ends());
            case GROUP ->
                new GroupHandover(
                        topic,
                        requireNonNull(start.group()),
                        quiet(GroupHandover.LONGEST_QUIET),
                        loaded,
                        offsets -> new ConnectorShape(table).hasMetadata()
                                ? doubts.differentRow(offsets)
                                : Optional.empty(),
                        confirmed,
                        migration.clock());
            case CONNECTOR ->
                new ConnectorHandover(
                        doubts,
                        quiet(ConnectorHandover.LONGEST_QUIET),
                        () -> migration
                                .progress(table)
                                .get(ProgressStore.BRIDGE)
                                .orElse(BridgeProgress.NONE),
                        confirmed,
                        migration.clock());
        };
    }

    private boolean feedsSnowflake(Table table) {
        return !migration.controlLog().recent(table.target()).authority().holdsSnowflakeChanges();
    }

    private Duration quiet(Duration longest) {
        return Collections.max(List.of(SHORTEST_QUIET, Collections.min(List.of(quietFor, longest))));
    }

    private ConnectorRows connectorRows(Table table, String topic) {
        return new ConnectorRows() {
            @Override
            public KafkaConnectorTable.Loaded loaded(Map<Integer, Long> since) {
                return inSnowflake(table, session -> new KafkaConnectorTable(session, table, topic).loaded(since));
            }

            @Override
            public Map<KafkaConnectorTable.Place, Row> rowsFrom(Map<Integer, Long> offsets) {
                return inSnowflake(table, session -> new KafkaConnectorTable(session, table, topic).rowsFrom(offsets));
            }
        };
    }

    private <T> T inSnowflake(Table table, Function<Snowflake, T> query) {
        try (Snowflake session = new Snowflake(environment, migration.name() + ":relay")) {
            return new SkipGuard(session, migration.controlLog().recent(table.target()), migration.progress(table))
                    .read(() -> query.apply(session));
        }
    }
}
