package dev.thaw.benchmarks;

import dev.thaw.cli.Roles;
import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.config.Config;
import dev.thaw.core.role.RoleName;
import dev.thaw.core.state.Board;
import dev.thaw.core.state.ClickHouseProgress;
import dev.thaw.core.table.Table;
import dev.thaw.cutover.Context;
import dev.thaw.cutover.Cutover;
import dev.thaw.cutover.Setup;
import dev.thaw.cutover.TableResults;
import dev.thaw.cutover.Verification;
import dev.thaw.cutover.Wait;
import dev.thaw.producer.TableProducer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One migration of the trips, after {@code init}. */
final class Trial implements AutoCloseable {
    final Context context;
    final Migration migration;
    final Table table;

    private final List<Roles> running = new ArrayList<>();

    Trial(Rig rig, Config config) {
        context = Context.open(config, rig.environment, System.err::println);
        migration = context.migration();
        try (Setup setup = new Setup(context)) {
            setup.apply(config.tables(), false);
        }
        table = context.tables(List.of()).get(0);
    }

    void start(RoleName... roles) {
        running.add(new Roles(context, Set.of(roles), List.of(table)));
    }

    void stop() {
        running.forEach(Roles::close);
        running.clear();
    }

    TableProducer producer() {
        return TableProducer.open(migration.name(), table.target().toString(), context.environment(), Map.of());
    }

    long storedRows() {
        return migration
                .board(table)
                .get(Board.CLICKHOUSE)
                .map(ClickHouseProgress::rows)
                .orElse(0L);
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
        return Verification.of(context, table, Wait.upTo(Duration.ofHours(2)));
    }

    @Override
    public void close() {
        stop();
        context.close();
    }
}
