package dev.thaw.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @TempDir
    Path directory;

    record Text(@Nullable String a, @Nullable String b) {}

    record Texts(List<String> a, @Nullable String b) {}

    record Nested(Map<String, String> a, @Nullable String b) {}

    record Whole(@Settings.Range(min = 0, max = 99_999) int a) {}

    record Flag(@JsonProperty(defaultValue = "false") boolean a) {}

    record Entry(
            List<String> key,
            @Nullable String time,
            @Nullable String writers,
            @Nullable String target) {}

    record Entries(Entry first, Entry second, Entry third, Entry fourth) {}

    @ParameterizedTest
    @ValueSource(strings = {"on", "NO", "True", "007", "0x1F", "1_000", "1.10", "1e3", "12:30", "“Big” or “small”"})
    void aValueIsReadAsItWasTyped(String value) throws IOException {
        assertThat(read("a: " + value, Text.class).a()).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "~", "null", "Null", "NULL", "# later", "!!null null"})
    void aKeyWithNoValueIsAbsent(String value) throws IOException {
        String yaml = "a: " + value + "\nb: 1";

        assertThat(read(yaml, Text.class).a()).isNull();
        assertThat(read(yaml, Texts.class).a()).isEmpty();
        assertThat(read(yaml, Nested.class).a()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'null'     | null
            "~"        | ~
            ""         | ``
            !!str null | null
            '“a”'      | “a”
            `\tb\t`    | b
            `[b,\tc]`  | b
            `b\t# c`   | b
            """)
    void quotesTagsAndTabsKeepTheirMeaning(String typed, String value) throws IOException {
        assertThat(read("a: " + typed + "\n", Texts.class).a()).first().isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource({"010, 10", "10_000, 10000", "+4, 4", "0x10, 16", "'\"12\"', 12"})
    void aWholeNumberIsDecimalUnlessItSaysOtherwise(String typed, int value) throws IOException {
        assertThat(read("a: " + typed, Whole.class).a()).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource({"yes, true", "On, true", "TRUE, true", "no, false", "off, false", "False, false", "~, false"})
    void aFlagHasItsUsualSpellings(String typed, boolean value) throws IOException {
        assertThat(read("a: " + typed, Flag.class).a()).isEqualTo(value);
    }

    @Test
    void aKafkaPropertyIsReadByItsType() throws IOException {
        String smallest = "name: a\ntables: {source: d.s.t, target: d.t, key: ID}\n";
        Path file = Files.writeString(
                directory.resolve("thaw.yaml"),
                smallest + "kafka: {check.crcs: no, linger.ms: 1_000, client.rack: no, ssl.key.password: 007}");

        assertThat(Config.read(file, new Environment(Map.of())).kafka())
                .isEqualTo(Map.of(
                        "check.crcs", "false", "linger.ms", "1000", "client.rack", "no", "ssl.key.password", "007"));
    }

    @Test
    void anAliasStandsForItsAnchorAndAMergeFillsInWhatIsNotGiven() throws IOException {
        Entries root = read("""
                first: &first {key: &k [ID, DAY], time: &t AT, writers: kafka}
                second: &second {time: LATER, target: b}
                third: {key: *k, time: *t}
                fourth:
                  writers: snowflake
                  <<: [*first, *second]
                """, Entries.class);

        assertThat(root.third().key()).containsExactly("ID", "DAY");
        assertThat(root.third().time()).isEqualTo("AT");
        assertThat(root.fourth()).isEqualTo(new Entry(List.of("ID", "DAY"), "AT", "snowflake", "b"));
    }

    @Test
    void markersAroundTheOneDocumentAreAllowed() throws IOException {
        assertThat(read("# Orders\n---\na: b\n---\n# The end\n", Text.class).a())
                .isEqualTo("b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: 1/target: “default.hunter2” | line 2: this has curly quotes
            target: default.“hunter2”      | line 1: this has curly quotes
            key: [‘hunter2’]               | line 1: this has curly quotes
            a: "hunter2”/b: 1              | line 1: this has curly quotes
            a:\u00A0hunter2/b: 1           | line 1: this has a no-break space
            a:/\u00A0\u00A0b: hunter2      | line 2: this has a no-break space
            a: 1/---/b: hunter2            | line 2: a second document starts here
            a: 1/b: *hunter2               | line 2: this alias has no anchor
            a: &hunter2 [*hunter2]         | line 1: this alias has no anchor
            a: !hunter2                    | line 1: a value that starts with ! needs quotes
            a: {<<: hunter2}               | line 1: `<<` needs
            a: 1/a: hunter2                | line 2: `a` is given twice
            [a]: hunter2                   | line 1: a key must be plain text
            a: 1/b: hunter2: c             | is not valid YAML near line 2
            """)
    void aMistakeIsNamedWithItsLineAndNoValueIsShown(String yaml, String message) {
        assertThatThrownBy(() -> read(yaml.replace('/', '\n')))
                .isInstanceOf(ThawException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aFileCannotExhaustTheMemoryOrTheStack() {
        StringBuilder doubling = new StringBuilder("a0: &a0 [x, x]\n");
        for (int i = 1; i < 70; i++) {
            doubling.append("a" + i + ": &a" + i + " [*a" + (i - 1) + ", *a" + (i - 1) + "]\n");
        }

        assertThatThrownBy(() -> read(doubling.toString())).hasMessageContaining("aliases make the file too large");
        assertThatThrownBy(() -> read("a: " + "[".repeat(20_000))).hasMessageContaining("levels deep");
        assertThatThrownBy(() -> read("a: b\n" + "# c\n".repeat(1_100_000))).hasMessageContaining("larger than 4 MB");
    }

    private void read(String yaml) throws IOException {
        read(yaml, Text.class);
    }

    private <T> T read(String yaml, Class<T> type) throws IOException {
        return new Settings(Files.writeString(directory.resolve("a.yaml"), yaml), new Environment(Map.of())).read(type);
    }
}
