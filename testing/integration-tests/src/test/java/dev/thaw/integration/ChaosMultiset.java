package dev.thaw.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.table.Table;
import dev.thaw.producer.TableProducer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The chaos test's table with no key, {@code $S.CLICKS}. It has few different rows, so nearly all are repeated. A producer
 * appends to it, and a job deletes and updates rows in Snowflake. Its own tally of those writes is the judge.
 */
final class ChaosMultiset {
    static final String CONFIG = "{source: $S.CLICKS, target: $C.clicks, time: SEEN, orderBy: [SEEN]}";
    private static final int KINDS = 20;
    private static final int COPIES = 100;
    private static final String TALLY = "SELECT %1$s, COUNT(*) FROM %2$s GROUP BY %1$s ORDER BY %1$s";

    private final Scenario it;
    private final Random random;
    private final Table table;
    private final TableProducer producer;
    private final Map<Integer, Integer> tally = new TreeMap<>();

    ChaosMultiset(Scenario it, long seed) {
        this.it = it;
        this.random = new Random(seed);
        this.table = it.context().tables(List.of("clicks")).get(0);
        this.producer = it.producer("$C.clicks");
        IntStream.range(0, KINDS).forEach(kind -> tally.put(kind, COPIES));
    }

    static void create(Scenario it) {
        it.snowflake(
                "CREATE TABLE $S.CLICKS (KIND NUMBER(9,0), SEEN TIMESTAMP_NTZ(3)); INSERT INTO $S.CLICKS SELECT K, "
                        + seen("K")
                        + " FROM (SELECT MOD(SEQ8(), %s) AS K FROM TABLE(GENERATOR(ROWCOUNT => %s)))"
                                .formatted(KINDS, KINDS * COPIES));
    }

    /** A third of the kinds have no time. */
    private static String seen(String kind) {
        return "TO_TIMESTAMP_NTZ(NULLIF(MOD(" + kind + ", 3), 0) * 60)";
    }

    /** Leaves a delete and an append on their way, for the next fault to meet. */
    void write() {
        if (!it.context().control(table).authority().holdsSnowflakeChanges()) {
            // Otherwise the tally could not tell which of the producer's rows the job has met.
            ChaosTest.patiently()
                    .untilAsserted(() -> assertThat(it.snowflake(TALLY.formatted("KIND", "$S.CLICKS")))
                            .isEqualTo(expected()));
            int gone = random.nextInt(KINDS);
            int from = random.nextInt(KINDS);
            int to = random.nextInt(KINDS);
            it.snowflake(
                    "DELETE FROM $S.CLICKS WHERE KIND = %s; UPDATE $S.CLICKS SET KIND = %s, SEEN = %s WHERE KIND = %s"
                            .formatted(gone, to, seen(Integer.toString(to)), from));
            tally.remove(gone);
            Optional.ofNullable(tally.remove(from)).ifPresent(moved -> tally.merge(to, moved, Integer::sum));
        }
        List<CompletableFuture<?>> sends = new ArrayList<>();
        for (int i = 0; i < COPIES; i++) {
            int kind = random.nextInt(KINDS);
            Map<String, Object> row = new HashMap<>(Map.of("KIND", kind));
            row.put("SEEN", kind % 3 == 0 ? null : Instant.ofEpochSecond(60L * (kind % 3)));
            sends.add(producer.upsert(row));
            tally.merge(kind, 1, Integer::sum);
        }
        sends.forEach(CompletableFuture::join);
    }

    void judge() {
        ChaosTest.patiently()
                .untilAsserted(() -> assertThat(it.clickhouse(TALLY.formatted("kind", "$C.clicks_current")))
                        .isEqualTo(expected()));
        assertThat(it.context().status(table).counts().deadLetters()).isZero();
    }

    private String expected() {
        return tally.entrySet().stream()
                .map(kind -> kind.getKey() + "\t" + kind.getValue())
                .collect(joining("\n"));
    }
}
