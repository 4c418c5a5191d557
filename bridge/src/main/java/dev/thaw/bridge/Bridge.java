package dev.thaw.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.Waiting;
import dev.thaw.core.config.Config;
import dev.thaw.core.config.Environment;
import dev.thaw.core.kafka.FencedWriter;
import dev.thaw.core.log.Checkpoint;
import dev.thaw.core.log.LiveLog;
import dev.thaw.core.log.Positions;
import dev.thaw.core.role.Assignment;
import dev.thaw.core.role.Role;
import dev.thaw.core.state.BridgeProgress;
import dev.thaw.core.table.Table;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.TargetTable;
import dev.thaw.warehouse.snowflake.Snowflake;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays into the backlog topic what only Snowflake has. The Debezium engine runs the connector that reads it. */
public final class Bridge implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(Bridge.class);

    private final Config config;
    private final Environment environment;
    private final Semaphore snapshots = SnapshotTurn.places();

    public Bridge(Config config, Environment environment) {
        this.config = config;
        this.environment = environment;
    }

    @Override
    public void run(Assignment assignment) {
        Table table = assignment.table();
        String purpose = config.name() + ":bridge";
        try (SnapshotTurn turn = new SnapshotTurn(snapshots);
                FencedWriter writer = assignment.fence();
                Snowflake snowflake = new Snowflake(environment, purpose);
                ClickHouse clickhouse = new ClickHouse(environment, purpose);
                LiveLog log = assignment.migration().liveLog(table, Positions.start(table.partitions()));
                Reconciler reconciler =
                        new Reconciler(assignment.migration(), assignment.started(), snowflake, clickhouse)) {
            Shipment shipment = new Shipment(assignment, writer);
            if (shipment.progress().checkpoint() == null && !turn.await(assignment)) {
                return;
            }
            TargetTable target = new TargetTable(clickhouse, table);
            ReadPlan plan = plan(table, shipment.progress(), target);
            EventConsumer consumer = new EventConsumer(
                    assignment, config, shipment, log, new SourceLookup(snowflake, table), target, reconciler, turn);
            runEngine(assignment, plan, consumer);
        }
    }

    private ReadPlan plan(Table table, BridgeProgress progress, TargetTable target) {
        Checkpoint last = progress.checkpoint();
        BridgeProgress.Window window = progress.window();
        return new ReadPlan(
                config.name(),
                table,
                config.settle(),
                last == null ? null : last.moment(),
                window == null ? null : window.target().moment(),
                progress.first() == null ? target.isEmpty() : window != null,
                window == null ? 0 : window.done(),
                config.backfillRate());
    }

    private void runEngine(Assignment assignment, ReadPlan plan, EventConsumer consumer) {
        Properties properties = new Properties();
        properties.putAll(SnowflakeSourceConnector.properties(plan, environment));
        properties.put("name", assignment.topics().prefix());
        properties.put("connector.class", SnowflakeSourceConnector.class.getName());
        properties.put("offset.storage", MemoryOffsetBackingStore.class.getName());
        properties.put("record.processing.threads", "1");
        properties.put("errors.max.retries", "0");

        CompletableFuture<Void> ended = new CompletableFuture<>();
        DebeziumEngine<RecordChangeEvent<SourceRecord>> engine = DebeziumEngine.create(
                        ChangeEventFormat.of(Connect.class))
                .using(properties)
                .notifying((records, committer) -> records.forEach(
                        record -> consumer.accept((SourceEvent) record.record().value())))
                .using((success, message, failure) ->
                        ended.completeExceptionally(requireNonNullElse(failure, new IllegalStateException(message))))
                .build();
        Thread thread = new Thread(engine, "debezium " + plan.table().target());
        thread.setDaemon(true);
        thread.start();
        try {
            if (assignment.await(ended::isDone)) {
                Waiting.result(ended);
            }
        } finally {
            stop(engine, ended);
        }
    }

    /** The engine refuses to close while it is starting, so this asks until it has ended. */
    private static void stop(DebeziumEngine<?> engine, CompletableFuture<Void> ended) {
        Waiting.until(Duration.ofSeconds(30), () -> {
            try {
                if (!ended.isDone()) {
                    engine.close();
                }
            } catch (IOException | IllegalStateException e) {
                LOG.debug("The engine is not ready to close", e);
            }
            return ended.isDone();
        });
    }
}
