package dev.thaw.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the {@code console} blocks of the tutorial. It writes the page with the output that it got to {@code target/tutorial.md}, so after
 * a message has changed, that file can take the page's place.
 */
@Tag(RealSnowflake.STAND_IN)
class TutorialTest {
    /** A command, which goes on over lines while a double quote is open, and then the output that the page shows for it. */
    private static final Pattern STEP =
            Pattern.compile("^\\$ ((?:[^\"\\n]++|\"[^\"]*+\")++)\\n((?:(?!\\$ |```).*\\n)*)", Pattern.MULTILINE);

    /** A file for the reader to save, whose first line is a comment with its name. */
    private static final Pattern FILE = Pattern.compile("```java\\n(// (\\S+)\\n.*?)```", Pattern.DOTALL);

    /** Only the times at which things happened differ from run to run. */
    private static final Pattern VARYING = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z");

    /** Follows the page's names, so that the test can share a sandbox. */
    private final String suffix = Long.toString(ThreadLocalRandom.current().nextLong(100_000_000, 1_000_000_000));

    @Test
    void eachCommandPrintsWhatThePageShows(@TempDir Path directory) throws Exception {
        String page = Files.readString(Path.of(System.getProperty("thaw.home"), "docs", "tutorial.md"));
        for (MatchResult file : FILE.matcher(page).results().toList()) {
            Files.writeString(directory.resolve(file.group(2)), withOwnNames(file.group(1)));
        }

        SoftAssertions softly = new SoftAssertions();
        List<String> commands = new ArrayList<>();
        StringBuilder actual = new StringBuilder();
        Matcher step = STEP.matcher(page);
        try (TutorialShell shell = new TutorialShell(directory, Services.environment())) {
            while (step.find()) {
                String command = step.group(1);
                commands.add(command);
                String output = shell.run(withOwnNames(command)).replace(suffix, "");
                step.appendReplacement(actual, Matcher.quoteReplacement("$ " + command + "\n" + output));
                softly.assertThat(masked(output)).as(command).isEqualTo(masked(step.group(2)));
            }
        } finally {
            step.appendTail(actual);
            Files.writeString(Files.createDirectories(Path.of("target")).resolve("tutorial.md"), actual);
        }

        softly.assertAll();
        assertThat(commands)
                .hasSameSizeAs(
                        page.lines().filter(line -> line.startsWith("$ ")).toList())
                .anyMatch(command -> command.startsWith("thaw release"));
    }

    private String withOwnNames(String text) {
        return text.replaceAll("(?i)shop|orders|customers", "$0" + suffix);
    }

    private static String masked(String output) {
        return VARYING.matcher(output).replaceAll("…");
    }
}
