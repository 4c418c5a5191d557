package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.rows.TargetTable;
import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.operations.Context;
import dev.thaw.reconcile.Comparison;
import dev.thaw.reconcile.Findings;
import dev.thaw.reconcile.Reconciler;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceRows;
import dev.thaw.snowflake.SourceTable;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LongComparisonTest extends ScenarioTest {
    @Test
    void slicesCoverEveryRowAndAFailureRepeatsOneQuery() {
        it.snowflake("""
                CREATE TABLE $S.T (ID NUMBER(18,0) NOT NULL, SEEN TIMESTAMP_NTZ(3));
                INSERT INTO $S.T SELECT N, DATEADD(DAY, N, '2024-01-01'::TIMESTAMP_NTZ) FROM
                  (SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) AS N FROM TABLE(GENERATOR(ROWCOUNT => 100)));
                INSERT INTO $S.T VALUES (-1, NULL), (-2, '1950-01-01'), (-3, '2200-01-01'), (-4, NULL)""");
        it.config("tables: [{source: $S.T, target: $C.t, key: [ID], time: SEEN}]")
                .migrate()
                .verifyEqual();
        it.stop();
        it.damage("$C.t DELETE WHERE id IN (-1, -2, -3, 25, 26, 27)");
        Context context = it.context();
        Checkpoint checkpoint = context.evidence(it.table()).bridge().checkpoint();
        List<Slice> asked = new ArrayList<>();
        List<Comparison.Progress> shown = new ArrayList<>();

        Findings findings;
        try (Snowflake snowflake = context.snowflake("test");
                ClickHouse clickhouse = context.clickhouse("test");
                Reconciler reconciler = new Reconciler(
                        context.migration(),
                        context.control(it.table()),
                        failingAtThirdFingerprint(new SourceTable(snowflake, it.table()), asked),
                        new TargetTable(clickhouse, it.table()))) {
            findings = reconciler
                    .at(checkpoint)
                    .inSlicesOf(25)
                    .reportTo(shown::add)
                    .everything(checkpoint.positions())
                    .findings();
        }

        assertThat(findings.rows()).isEqualTo(104);
        assertThat(findings.examples())
                .extracting(found -> found.kind() + " " + found.key())
                .containsExactlyInAnyOrder(
                        "MISSING -1", "MISSING -2", "MISSING -3", "MISSING 25", "MISSING 26", "MISSING 27");
        assertThat(shown).extracting(Comparison.Progress::rows).containsExactly(0L, 25L, 50L, 75L);
        assertThat(asked.get(3)).isEqualTo(asked.get(2));
        assertThat(asked.stream().distinct()).hasSize(asked.size() - 1);
    }

    private static SourceRows failingAtThirdFingerprint(SourceRows real, List<Slice> asked) {
        return (SourceRows) Proxy.newProxyInstance(
                SourceRows.class.getClassLoader(), new Class<?>[] {SourceRows.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("fingerprints")
                            && asked.add((Slice) arguments[1])
                            && asked.size() == 3) {
                        throw ThawException.unavailable("The connection was lost.");
                    }
                    return method.invoke(real, arguments);
                });
    }
}
