package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** The process's surroundings. Results go to {@code out}; progress, questions and errors go to {@code err}. */
public record Terminal(
        Environment environment, BufferedReader in, PrintWriter out, PrintWriter err, boolean interactive) {

    static Terminal system() {
        return new Terminal(
                Environment.system(),
                new BufferedReader(new InputStreamReader(System.in, UTF_8)),
                new PrintWriter(System.out, true, UTF_8),
                new PrintWriter(System.err, true, UTF_8),
                Boolean.getBoolean("thaw.terminal"));
    }

    void printJson(Object value) {
        out.println(Json.MAPPER.valueToTree(value).toPrettyString());
    }

    /** Goes on only if the user types the word. */
    void confirm(String question, String word) {
        err.print(question + " Type '" + word + "' to go on: ");
        err.flush();
        try {
            String answer = in.readLine();
            if (answer == null || !answer.strip().equalsIgnoreCase(word)) {
                throw ThawException.refused("\nNot confirmed, so nothing was changed. In a script, pass --yes.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
