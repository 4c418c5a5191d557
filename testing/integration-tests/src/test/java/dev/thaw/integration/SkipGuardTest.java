package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.relay.lookup.LatestRows;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Those who look up single rows in Snowflake do not wait for the bridge to notice that a skipped column has another name. */
class SkipGuardTest extends ScenarioTest {
    @BeforeEach
    void migrate() {
        it.snowflake(
                "CREATE TABLE $S.T (ID NUMBER(18,0) NOT NULL, A VARCHAR(5), B VARCHAR); INSERT INTO $S.T VALUES (1, 'open', 'hush')");
        it.config("tables: [{source: $S.T, target: $C.t, key: [ID], columns: {B: {skip: true}}}]")
                .migrate();
    }

    private void renameTheSecret() {
        it.snowflake("ALTER TABLE $S.T DROP COLUMN A; ALTER TABLE $S.T RENAME COLUMN B TO A");
    }

    @Test
    void theRelayTakesNoLeftOutValueFromIt() {
        it.stop();
        Identity key = new Identity(List.of(1L));
        List<ConsumerRecord<byte[], byte[]>> batch = List.of(new ConsumerRecord<>("events", 0, 0, null, null));
        LatestRows rows = it.closeLater(LatestRows.of(
                it.context().migration(),
                it.context().control(it.table()),
                it.environment,
                record -> Optional.empty()));
        rows.begin(batch);
        assertThat(rows.find(key)).contains(Row.of(1L, "open"));

        renameTheSecret();
        rows.begin(batch);

        assertThatThrownBy(() -> rows.find(key)).hasMessageContaining("--confirm-skip");
    }

    @Test
    void aRetryOfADeadLetterReadsNoRow() {
        it.sendToDual(1L, "too long");
        it.awaitDeadLetters(1);
        it.snowflake("ALTER TABLE $S.T ALTER COLUMN A SET DATA TYPE VARCHAR(50)");
        it.awaitDefinition(1);
        it.stop();

        renameTheSecret();

        assertThat(it.thaw("dead-letters", "retry", "--yes").exits(1).err()).contains("--confirm-skip");
    }
}
