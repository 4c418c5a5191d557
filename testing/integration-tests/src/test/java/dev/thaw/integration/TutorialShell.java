package dev.thaw.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.cli.Terminal;
import dev.thaw.cli.Thaw;
import dev.thaw.core.config.Environment;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs the tutorial's commands as its reader's shell would. A {@code thaw} in the foreground runs in this JVM, which saves seconds for
 * each. A command that fails must be followed by {@code echo $?}, so that the page shows the failure.
 */
final class TutorialShell implements AutoCloseable {
    private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|'[^']*'|\\S+");
    private static final Pattern REDIRECTED = Pattern.compile("([^\"]*?)( [>|] .*)");
    private static final String IN_THE_BACKGROUND = " > run.log 2>&1 &";

    private final Path directory;
    private final Environment environment;
    private Process job;
    private Result last = new Result(0, "", "");

    TutorialShell(Path directory, Environment environment) {
        this.directory = directory;
        this.environment = environment;
    }

    /** Returns what a terminal would show. */
    String run(String command) throws IOException, InterruptedException {
        if (command.equals("echo $?")) {
            last = new Result(0, last.code() + "\n", "");
        } else {
            last.exits(0);
            last = execute(command);
        }
        return last.out().replace(directory.toString(), "/tmp/thaw-tutorial");
    }

    private Result execute(String command) throws IOException, InterruptedException {
        if (command.equals("kill %1")) {
            job.destroy();
            return new Result(job.waitFor(), "", "");
        } else if (!command.startsWith("thaw ")) {
            return bash(command, "");
        } else if (command.endsWith(IN_THE_BACKGROUND)) {
            List<String> java = ThawProcess.java(Thaw.class.getName());
            java.addAll(arguments(command.replace(IN_THE_BACKGROUND, "")));
            job = process(java)
                    .redirectOutput(directory.resolve("run.log").toFile())
                    .start();
            return new Result(0, "", "");
        }
        Matcher redirected = REDIRECTED.matcher(command);
        StringWriter screen = new StringWriter();
        if (!redirected.matches()) {
            return new Result(thaw(command, screen, screen), screen.toString(), "");
        }
        StringWriter out = new StringWriter();
        int code = thaw(redirected.group(1), out, screen);
        return new Result(
                code,
                screen
                        + bash("cat" + redirected.group(2), out.toString())
                                .exits(0)
                                .out(),
                "");
    }

    private int thaw(String command, Writer out, Writer err) {
        List<String> arguments =
                new ArrayList<>(List.of("-c", directory.resolve("thaw.yaml").toString()));
        arguments.addAll(arguments(command));
        Terminal terminal = new Terminal(
                environment,
                new BufferedReader(Reader.nullReader()),
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                false);
        return Thaw.run(terminal, arguments.toArray(String[]::new));
    }

    private Result bash(String command, String input) throws IOException, InterruptedException {
        Process bash = process(List.of("bash", "-c", command)).start();
        try (Writer in = bash.outputWriter(UTF_8)) {
            in.write(input);
        }
        String output = new String(bash.getInputStream().readAllBytes(), UTF_8);
        return new Result(bash.waitFor(), output, "");
    }

    private static List<String> arguments(String command) {
        return WORD.matcher(command)
                .results()
                .skip(1)
                .map(word -> word.group().replaceAll("(?s)^([\"'])(.*)\\1$", "$2"))
                .toList();
    }

    private ProcessBuilder process(List<String> command) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        Map<String, String> variables = builder.environment();
        variables.putAll(environment.variables());
        variables.put("CLASSPATH", System.getProperty("java.class.path"));
        variables.put("THAW_HTTP_PORT", "0");
        variables.merge(
                "PATH", Path.of(System.getProperty("java.home"), "bin").toString(), (path, java) -> java + ":" + path);
        return builder;
    }

    @Override
    public void close() {
        if (job != null) {
            job.destroyForcibly().onExit().join();
        }
        last.exits(0);
    }
}
