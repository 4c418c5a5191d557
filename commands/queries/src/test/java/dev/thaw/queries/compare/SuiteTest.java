package dev.thaw.queries.compare;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuiteTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            new: SELECT 1                                                  | `checks[0].old` or `oldFile` must be given
            old: DELETE FROM T, new: SELECT 1                              | `checks[0].old` must be one query
            old: SELECT 1, new: SELECT 1; DROP TABLE t                     | `checks[0].new` must be one query
            old: SELECT 1, new: "SELECT {n}"                               | Write a parameter on this side as {name:Type}
            old: "SELECT {n}", new: SELECT 1                               | has no values for n
            old: SELECT 1, new: SELECT 1, parameters: {n: [1]}             | `checks[0].parameters.n` is used by neither side
            old: SELECT 1, new: SELECT 1, layer: gold                      | must be one of raw, warehouse, mart
            old: SELECT 1, new: SELECT 1, tolerance: {n: {absolute: -1}}   | must be a number such as 0.01
            old: SELECT 1, new: SELECT 1, tolerance: {n: {relative: 5}}    | must be a share under 1
            old: SELECT 1, new: SELECT 1, keys: [n]                        | `checks[0].keys` is not a setting
            """)
    void aMistakeNamesItsSetting(String check, String message) throws IOException {
        Path file = Files.writeString(directory.resolve("suite.yaml"), "checks: [{name: a, " + check + "}]");

        assertThatThrownBy(() -> new Suite(file, new Environment(Map.of())))
                .isInstanceOf(ThawException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            timezone: Pacific                          | `timezone` must be the name of a time zone
            session: {"A = 1, B": 2}                   | must be the name of a session parameter
            timezone: UTC, session: {timezone: Israel} | `timezone` is under `session` too
            """)
    void aMistakeInTheSessionNamesItsSetting(String settings, String message) throws IOException {
        Path file = Files.writeString(
                directory.resolve("suite.yaml"),
                "{" + settings + ", checks: [{name: a, old: SELECT 1, new: SELECT 1}]}");

        assertThatThrownBy(() -> new Suite(file, new Environment(Map.of()))).hasMessageContaining(message);
    }
}
