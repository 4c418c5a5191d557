package dev.thaw.integration;

import static dev.thaw.integration.Scenario.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.protocol.progress.ProgressStore;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** DDL after which a name stands for another column than before. */
class ColumnIdentityTest extends ScenarioTest {
    private static final String SWAP = "RENAME COLUMN A TO X; RENAME COLUMN B TO A; RENAME COLUMN X TO B";
    private static final String AS_FIRST = "1\ta1\tsecret1\n2\ta2\tsecret2";
    private static final String ROWS = "SELECT id, a, b FROM $C.t_current ORDER BY id";

    private Scenario table(String more) {
        it.snowflake("CREATE TABLE IF NOT EXISTS $S.T (ID INT NOT NULL, A VARCHAR, B VARCHAR)");
        return it.config("tables: [{source: $S.T, target: $C.t, key: [ID], " + more + "}]");
    }

    private void migrate(String more) {
        table(more).snowflake("INSERT INTO $S.T VALUES (1, 'a1', 'secret1'), (2, 'a2', 'secret2')");
        it.migrate().verifyEqual();
    }

    private void alter(String changes) {
        it.snowflake(("; " + changes).replace("; ", "; ALTER TABLE $S.T ").substring(2));
    }

    /** The bridge sees none of the states in between. */
    private void alterBetweenLooks(String changes) {
        it.stop(RoleName.BRIDGE);
        alter(changes);
        it.start();
    }

    @Test
    void aColumnThatIsDroppedAndLaterAddedAfterTheCutoverIsHeld() {
        migrate("");
        it.cutover();

        alter("DROP COLUMN B");
        it.awaitDefinition(1);
        it.verifyEqual();
        alter("ADD COLUMN B VARCHAR");
        it.awaitDeadLetters(1);
        it.thaw("repair", "--wait", "90s").exits(3);

        assertThat(it.clickhouse(ROWS)).isEqualTo(AS_FIRST);
        assertThat(it.thaw("complete", "--yes", "--wait", "90s").exits(1).err()).contains("dead letter");

        it.thaw("dead-letters", "retry", "--yes").exits(0);
        it.verifyEqual();
        assertThat(it.clickhouse("SELECT count(b) FROM $C.t_current")).isEqualTo("0");
    }

    @Test
    @Tag("slow")
    void namesThatAreSwappedAfterTheCutoverAreHeldUntilThatIsUndone() {
        migrate("");
        it.cutover();

        alterBetweenLooks(SWAP + "; ADD COLUMN C VARCHAR");
        it.awaitDeadLetters(1);

        assertThat(it.clickhouse(ROWS)).isEqualTo(AS_FIRST);
        assertThat(it.thaw("rollback", "--yes", "--wait", "90s").exits(1).err()).contains("other values in 2");

        alterBetweenLooks(SWAP);
        it.awaitDeadLetters(0);
        it.verifyEqual();
    }

    /** A column that is added with its old default has as many values as before, so only a look at the DDL shows it. */
    @Test
    @Tag("slow")
    void aRollbackSeesAColumnThatWasDroppedAndAddedAMomentAgo() {
        it.snowflake("CREATE TABLE $S.T (ID INT NOT NULL, A VARCHAR, B VARCHAR DEFAULT 'none')");
        it.interval("9999d");
        migrate("");
        it.cutover();
        it.context().migration().progress(it.table()).post(ProgressStore.HURRY, Instant.EPOCH);

        alter("DROP COLUMN B; ADD COLUMN B VARCHAR DEFAULT 'none'");

        assertThat(it.thaw("rollback", "--yes", "--wait", "90s").exits(1).err()).contains("other values in 2");
        assertThat(it.clickhouse(ROWS)).isEqualTo(AS_FIRST);
    }

    @Test
    void beforeTheCutoverClickHouseFollowsTheNamesOfATableThatNobodyWrites() {
        migrate("writers: snowflake");

        alterBetweenLooks(SWAP);
        it.awaitInClickHouse(ROWS, "1\tsecret1\ta1\n2\tsecret2\ta2");
        alterBetweenLooks("DROP COLUMN A; ADD COLUMN A VARCHAR");
        it.awaitInClickHouse("SELECT count(a), count(b) FROM $C.t_current", "0\t2");
    }

    @Test
    @Tag("slow")
    void aColumnThatIsDroppedAndAddedBetweenTwoLooksOfAnIdleBridgeIsFollowed() {
        it.interval("5s");
        migrate("writers: snowflake");
        it.context().migration().progress(it.table()).post(ProgressStore.HURRY, Instant.EPOCH);
        long issued = it.context().evidence(it.table()).bridge().issued();
        eventually().until(() -> it.context().evidence(it.table()).bridge().issued() > issued + 1);

        alter("DROP COLUMN B; ADD COLUMN B VARCHAR");

        it.awaitInClickHouse("SELECT count(a), count(b) FROM $C.t_current", "2\t0");
    }

    @Test
    void aSkippedColumnThatTakesAnotherNameIsNotRead() {
        migrate("writers: snowflake, columns: {B: {skip: true}}");
        alter("SET COMMENT = 'harmless'");
        it.snowflake("INSERT INTO $S.T VALUES (3, 'a3', 'secret3')");
        it.awaitInClickHouse("SELECT count() FROM $C.t_current", "3");

        alterBetweenLooks("DROP COLUMN A; RENAME COLUMN B TO A");
        it.snowflake("INSERT INTO $S.T VALUES (4, 'secret4')");
        it.awaitGateReason("--confirm-skip");
        String shown = Stream.of(
                        it.thaw("init").exits(1),
                        it.thaw("check").exits(1),
                        it.thaw("advise", "t", "--database", it.name).exits(1),
                        it.thaw("status"))
                .map(result -> result.out() + result.err())
                .collect(joining());

        assertThat(shown + it.clickhouse("SELECT * FROM $C.t") + EveryRecord.of(it))
                .contains("a3")
                .doesNotContain("secret1", "secret4");
    }

    @Test
    @Tag("slow")
    void theOperatorsWordCoversOnlyTheDdlThatItNames() {
        migrate("writers: snowflake, columns: {B: {skip: true}}");

        alter("DROP COLUMN A");
        it.awaitGateReason("--confirm-skip");
        String time = it.status().assessment().next().replaceFirst(".*--confirm-skip ([^`]+)`.*", "$1");
        it.thaw("init", "--confirm-skip", "2999-01-01T00:00:00Z").exits(1);
        it.thaw("init", "--confirm-skip", time).exits(0);
        it.verifyEqual();
        alter("RENAME COLUMN B TO C");

        assertThat(it.thaw("init", "--confirm-skip", time).exits(1).err())
                .contains("--confirm-skip")
                .doesNotContain(time);
    }

    @Test
    @Tag("slow")
    void severalRenamesAreOneQuestionAndItIsTheNextStep() {
        migrate("");
        String answer = "K: {was: ID}, X: {was: A}, Y: {was: B}";

        alterBetweenLooks("RENAME COLUMN ID TO K; RENAME COLUMN A TO X; RENAME COLUMN B TO Y");

        eventually()
                .untilAsserted(() -> assertThat(it.status().assessment().next()).contains(answer));
    }

    @Test
    @Tag("slow")
    void aViewThatIsAlteredInPlaceIsComparedAgain() {
        table("")
                .snowflake(
                        "INSERT INTO $S.T VALUES (1, 'a1', 'b1'), (2, 'a2', 'b2'); CREATE VIEW $S.V AS SELECT ID, A FROM $S.T");
        it.config("tables: [{source: $S.V, target: $C.v, writers: snowflake}]")
                .migrate()
                .verifyEqual();

        it.snowflake("CREATE OR ALTER VIEW $S.V CHANGE_TRACKING = TRUE AS SELECT ID, A FROM $S.T WHERE ID > 1");
        it.awaitInClickHouse("SELECT * FROM $C.v_current", "2\ta2");
        alterBetweenLooks(SWAP);
        it.awaitInClickHouse("SELECT * FROM $C.v_current", "2\tb2");
    }
}
