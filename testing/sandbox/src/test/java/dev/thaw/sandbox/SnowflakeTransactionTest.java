package dev.thaw.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SnowflakeTransactionTest extends SnowflakeTestCase {
    private SnowflakeClient other;

    @BeforeEach
    void createTable() throws SQLException {
        snowflake.run("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)");
        other = snowflake.anotherSession();
    }

    @AfterEach
    void closeOther() throws SQLException {
        other.close();
    }

    @Test
    void readsWhatIsCommittedAtEachStatement() throws SQLException {
        snowflake.run("BEGIN", "UPDATE t SET n = 2");
        other.run("INSERT INTO t VALUES (5)");
        assertThat(snowflake.rows("SELECT n FROM t ORDER BY n")).containsExactly("2", "5");
        assertThat(other.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "5");

        snowflake.run("ROLLBACK");
        assertThat(snowflake.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "5");
    }

    @Test
    void outlivesAFailedStatementAndCommitsAtDdl() throws SQLException {
        snowflake.connection().setAutoCommit(false);
        snowflake.run("INSERT INTO t VALUES (2)");
        assertThat(snowflake.errorOf("INSERT INTO t VALUES ('x')")).isEqualTo(100038);
        assertThat(other.one("SELECT COUNT(*) FROM t")).isEqualTo("1");

        snowflake.run("CREATE TABLE u (n INT)");
        snowflake.connection().rollback();
        assertThat(other.one("SELECT COUNT(*) FROM t")).isEqualTo("2");
    }

    @Test
    void makesASecondUpdateWaitAndThenSeeTheFirst() throws Exception {
        snowflake.run("BEGIN", "UPDATE t SET n = 2 WHERE n = 1");
        Future<String> second = inBackground(() -> other.one("UPDATE t SET n = 3 WHERE n = 1"));
        await().until(() -> snowflake.rows("SHOW TRANSACTIONS").size() == 2);
        assertThat(second).isNotDone();

        snowflake.run("COMMIT");
        assertThat(second.get()).isEqualTo("0");
    }

    @Test
    void keepsALockUntilItsTransactionIsAborted() throws SQLException {
        snowflake.run("BEGIN", "DELETE FROM t");
        String id = snowflake.one("SELECT CURRENT_TRANSACTION()");
        other.run("ALTER SESSION SET LOCK_TIMEOUT = 0");
        assertThat(other.errorOf("UPDATE t SET n = 2")).isEqualTo(625);
        assertThat(other.one("SHOW TRANSACTIONS")).startsWith(id + "|");

        other.run("SELECT SYSTEM$ABORT_TRANSACTION(" + id + ")");
        assertThat(other.one("UPDATE t SET n = 2")).isEqualTo("1");
        assertThat(snowflake.errorOf("INSERT INTO t VALUES (3)")).isNotZero();
        assertThat(snowflake.errorOf("COMMIT")).isNotZero();
        assertThat(snowflake.rows("SELECT n FROM t")).containsExactly("2");
    }

    @Test
    void breaksADeadlock() throws Exception {
        snowflake.run("CREATE TABLE u (n INT)", "BEGIN", "DELETE FROM t");
        other.run("BEGIN", "DELETE FROM u");
        Future<Integer> first = inBackground(() -> finish(snowflake, "DELETE FROM u"));
        Future<Integer> second = inBackground(() -> finish(other, "DELETE FROM t"));
        assertThat(List.of(first.get(), second.get())).containsExactlyInAnyOrder(0, 625);
    }

    @Test
    void rollsBackWhenTheSessionEnds() throws SQLException {
        other.run("BEGIN", "UPDATE t SET n = 2");
        other.close();
        assertThat(snowflake.one("UPDATE t SET n = 3 WHERE n = 1")).isEqualTo("1");
    }

    @Test
    void losesNoUpdateAmongManySessions() throws Exception {
        List<Future<?>> writers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            writers.add(inBackground(() -> {
                try (SnowflakeClient writer = snowflake.anotherSession()) {
                    for (String end : List.of("COMMIT", "ROLLBACK", "COMMIT")) {
                        writer.run("BEGIN", "INSERT INTO t VALUES (0)", "UPDATE t SET n = n + 1 WHERE n > 0", end);
                    }
                }
                return true;
            }));
        }
        for (Future<?> writer : writers) {
            writer.get();
        }
        assertThat(snowflake.one("SELECT SUM(n), COUNT(*) FROM t")).isEqualTo("13|13");
    }

    private static int finish(SnowflakeClient client, String lastStatement) throws SQLException {
        int error = client.errorOf(lastStatement);
        client.run("ROLLBACK");
        return error;
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
