package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.cli.Terminal;
import dev.thaw.cli.Thaw;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlFileTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"snowflake", "clickhouse"})
    void aFailedStatementFollowsTheEarlierResultsAndIsNamedByItsLineInTheFile(String warehouse) throws IOException {
        Path file = Files.writeString(directory.resolve("report.sql"), """
                SELECT 'first;';
                /* Two
                   lines. */ SELECT 'second';

                -- The comma is missing.
                SELECT 1,
                  2 3;
                SELECT 'never';
                """.replace("\n", "\r\n"));
        // Both streams are buffered and go to one place, as they do on a terminal.
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                Services.environment(),
                new BufferedReader(new StringReader("")),
                new PrintWriter(screen, true, UTF_8),
                new PrintWriter(screen, true, UTF_8),
                false);

        int code = Thaw.run(terminal, "sql", warehouse, "--file", file.toString());

        assertThat(code).isEqualTo(1);
        assertThat(screen.toString(UTF_8))
                .startsWith("first;\nsecond\n" + file + ", the statement at line 6: ")
                .contains("line 7")
                .doesNotContain("line 2", "never");
    }
}
