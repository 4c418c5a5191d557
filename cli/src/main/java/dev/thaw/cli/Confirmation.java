package dev.thaw.cli;

import picocli.CommandLine.Option;

/** The question before a step that changes a table's phase. */
final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    private boolean yes;

    void ask(Terminal terminal, String question, String word) {
        if (!yes) {
            terminal.confirm(question, word);
        }
    }
}
