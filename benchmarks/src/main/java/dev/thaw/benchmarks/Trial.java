package dev.thaw.benchmarks;

import dev.thaw.model.Waiting;
import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.operations.TableResults;
import dev.thaw.operations.cutover.Cutover;
import dev.thaw.operations.run.Roles;
import dev.thaw.operations.verify.Verification;
import dev.thaw.producer.TableProducer;
import dev.thaw.protocol.Migration;
import dev.thaw.protocol.progress.BridgeProgress;
import dev.thaw.protocol.progress.ClickHouseProgress;
import dev.thaw.protocol.progress.ProgressStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The migration of one table, after {@code init}. */
final class Trial implements AutoCloseable {
    final Context context;
    final Migration migration;
    final Table table;

    private final Rig rig;
    private final List<RunProcess> processes = new ArrayList<>();
    private final List<Roles> running = new ArrayList<>();

    Trial(Rig rig, Path config) {
        this.rig = rig;
        Rig.require(new RunProcess(rig, config, "init").awaitExit() == 0, "`thaw init` failed. See thaw.log.");
        context = Context.open(config, rig.environment, System.err::println);
        migration = context.migration();
        table = context.tables(List.of()).get(0);
    }

    void start(RoleName... roles) {
        running.add(new Roles(context, Set.of(roles), List.of(table)));
    }

    /** In a fresh {@code thaw run}. */
    RunProcess launch(RoleName... roles) {
        processes.add(new RunProcess(
                rig,
                context.configFile(),
                Stream.concat(Stream.of("run"), Stream.of(roles).map(RoleName::toString))
                        .toArray(String[]::new)));
        return processes.get(processes.size() - 1);
    }

    void stop() {
        processes.forEach(RunProcess::close);
        processes.clear();
        running.forEach(Roles::close);
        running.clear();
    }

    TableProducer producer() {
        return TableProducer.open(migration.name(), table.target().toString(), context.environment(), Map.of());
    }

    /** Those that the sink has stored. */
    long storedRows() {
        return migration
                .progress(table)
                .get(ProgressStore.CLICKHOUSE)
                .map(ClickHouseProgress::rows)
                .orElse(0L);
    }

    /** Until ClickHouse has every split. */
    void awaitSnapshot() {
        Rig.await(() -> migration
                .progress(table)
                .get(ProgressStore.BRIDGE)
                .map(BridgeProgress::checkpoint)
                .isPresent());
    }

    void awaitOpenGate() {
        Rig.await(() -> {
            Waiting.sleep(Duration.ofMillis(500));
            return context.status(table).gate().open();
        });
    }

    void cutOver() {
        new Cutover(context, TableResults.of(List.of(table)), Duration.ofHours(2), null)
                .run()
                .orElseThrow();
    }

    Verification verify() {
        return Verification.of(context, table, context.upTo(Duration.ofHours(2)));
    }

    @Override
    public void close() {
        stop();
        context.close();
    }
}
