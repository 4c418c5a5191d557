package dev.thaw.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Row;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TargetWatch;
import dev.thaw.simulated.SimulatedMigration;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A new mark makes the monitor compare every row, so each change by others must get one, and nothing else. */
class TargetWatcherTest {
    private final SimulatedMigration it = new SimulatedMigration(SimulatedMigration.ORDERS);
    private final SimulatedSink sink = new SimulatedSink(it);
    private long nextId = 100;

    @BeforeEach
    void migrate() {
        sink.migrate(it.orders(3, "old"));
        sink.runFor(SimulatedSink.MAX_LAG, () -> {});
    }

    static Stream<Arguments> changes() {
        return Stream.of(
                change("TRUNCATE", "not those that Thaw inserted|are gone", it -> it.clickhouse.truncate()),
                change("EXCHANGE", "another table", it -> it.clickhouse.exchangeForEmptyTable()),
                change(
                        "UPDATE",
                        "mutation",
                        it -> it.clickhouse.mutate(it.table.identityOf(it.order(1, "")), it.order(1, "patched"))),
                change(
                        "INSERT",
                        "not those that Thaw inserted",
                        it -> it.clickhouse.insert(List.of(new Write(
                                it.table.identityOf(it.order(9, "")), it.order(9, "foreign"), Version.live(0, 0))))));
    }

    private static Arguments change(String name, String cause, Consumer<SimulatedMigration> statement) {
        return Arguments.of(Named.of(name, statement), cause);
    }

    @ParameterizedTest
    @MethodSource("changes")
    void eachChangeGetsANewMarkInTimeWhileInsertsRun(Consumer<SimulatedMigration> statement, String cause) {
        String before = watch().mark();

        sink.runFor(SimulatedSink.MAX_LAG, () -> {
            if (produce() == 120) {
                statement.accept(it);
            }
        });

        assertThat(watch().mark()).isNotEqualTo(before);
        assertThat(watch().cause()).containsPattern(cause);
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aChangeWhileTheSinkIsDownGetsANewMark(Consumer<SimulatedMigration> statement) {
        String before = watch().mark();
        statement.accept(it);

        sink.runFor(SimulatedSink.MAX_LAG, () -> {});

        assertThat(watch().mark()).isNotEqualTo(before);
    }

    @Test
    void ownInsertsMergesAndRestartsKeepTheMark() {
        TargetWatch before = watch();

        for (int run = 0; run < 3; run++) {
            sink.runFor(Duration.ofSeconds(15), () -> {
                if (produce() % 50 == 0) {
                    it.clickhouse.merge();
                }
            });
        }

        assertThat(watch().mark()).isEqualTo(before.mark());
        assertThat(watch().looks()).isGreaterThan(before.looks() + 30);
    }

    @Test
    void aBusyTargetWithTooManyPartsToSaveKeepsItsMarkFromRunToRunUntilItIsChanged() {
        Row foreign = it.order(9, "foreign");
        for (int part = 0; part < 4_001; part++) {
            it.clickhouse.insert(List.of(new Write(it.table.identityOf(foreign), foreign, Version.live(0, 0))));
        }
        ClickHouseSink process = sink.newProcess();
        String mark = markAfterARunOf(process);

        assertThat(markAfterARunOf(process)).isEqualTo(mark);
        assertThat(markAfterARunOf(process)).isEqualTo(mark);

        it.clickhouse.mutate(it.table.identityOf(it.order(1, "")), it.order(1, "patched"));
        assertThat(markAfterARunOf(process)).isNotEqualTo(mark);
        assertThat(watch().cause()).contains("mutation");
    }

    private String markAfterARunOf(ClickHouseSink process) {
        long looks = watch().looks();
        produce();
        sink.runUntil(process, () -> sink.hasCaughtUp() && watch().looks() > looks);
        return watch().mark();
    }

    private long produce() {
        it.upsert(it.order(nextId, "new"));
        return nextId++;
    }

    private TargetWatch watch() {
        return it.progress.get(ProgressStore.TARGET).orElseThrow();
    }
}
