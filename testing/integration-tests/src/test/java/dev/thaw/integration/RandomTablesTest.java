package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.Phase;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.producer.TableProducer;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceWriter;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Another seed: {@code -Dtables.seed=N}. */
class RandomTablesTest extends ScenarioTest {
    private static final long SEED = Long.getLong("tables.seed", 1);
    private static final int TABLES = 5;
    private static final int ROWS = 90;

    private final Random random = new Random(SEED);

    @Test
    @Tag("slow")
    void randomTablesMigrateEqualAndOneChangedValueIsFoundInEach() {
        List<RandomTable> shapes =
                Stream.generate(() -> new RandomTable(random)).limit(TABLES).toList();
        StringBuilder config = new StringBuilder("tables:");
        for (int n = 0; n < TABLES; n++) {
            it.snowflake("CREATE TABLE $S.T" + n + " " + shapes.get(n).declaration());
            config.append("\n  - {source: $S.T%1$s, target: $C.t%1$s, key: [ID]}".formatted(n));
        }
        List<Table> tables =
                it.interval("1h").config(config.toString()).init().context().tables(List.of());
        List<List<Map<String, Object>>> rows = shapes.stream()
                .map(shape -> LongStream.range(0, ROWS).mapToObj(shape::row).toList())
                .toList();

        // A third each by the backfill, as changes, and through Kafka.
        IntStream.range(0, TABLES)
                .forEach(n -> insert(tables.get(n), rows.get(n).subList(0, ROWS / 3)));
        it.start().awaitPhase(Phase.DUAL_WRITE);
        for (int n = 0; n < TABLES; n++) {
            insert(tables.get(n), rows.get(n).subList(ROWS / 3, 2 * ROWS / 3));
            try (TableProducer producer = it.producer("$C.t" + n)) {
                rows.get(n).subList(2 * ROWS / 3, ROWS).forEach(producer::upsert);
            }
        }
        assertThat(it.thaw("verify", "--json").exits(0).json().findValuesAsText("rows"))
                .as("seed %s", SEED)
                .containsOnly(Integer.toString(ROWS));

        List<String> changed = IntStream.range(0, TABLES)
                .mapToObj(n -> changeOneValue(tables.get(n), rows.get(n)))
                .toList();
        assertThat(it.thaw("verify", "--json").exits(1).json().findValues("differences"))
                .as("seed %s", SEED)
                .extracting(found -> found.findValuesAsText("key") + " " + found.findValuesAsText("column"))
                .containsExactlyElementsOf(changed);
    }

    private void insert(Table table, List<Map<String, Object>> rows) {
        try (Snowflake session = it.context().snowflake("test")) {
            new SourceWriter(session, table, null)
                    .insert(rows.stream()
                            .map(row -> Row.of(table.columns().stream()
                                    .map(column -> value(column, row))
                                    .toArray()))
                            .toList());
        }
    }

    /** Gives one row the value that another has. */
    private String changeOneValue(Table table, List<Map<String, Object>> rows) {
        while (true) {
            Column column =
                    table.columns().get(random.nextInt(1, table.columns().size()));
            int victim = random.nextInt(ROWS);
            int donor = random.nextInt(ROWS);
            if (!column.same(value(column, rows.get(victim)), value(column, rows.get(donor)))) {
                it.damage("%1$s UPDATE `%2$s` = (SELECT `%2$s` FROM %1$s WHERE id = %3$s) WHERE id = %4$s"
                        .formatted(table.target(), column.targetName(), donor, victim));
                return List.of(victim) + " " + List.of(column.sourceName());
            }
        }
    }

    private static Object value(Column column, Map<String, Object> row) {
        return column.accept(row.get(column.sourceName()));
    }
}
