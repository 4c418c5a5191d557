package dev.thaw.queries.compare;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import dev.thaw.queries.TextTable;
import dev.thaw.queries.compare.Diff.Example;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A report in words, for a terminal or as Markdown. */
public final class ReportText {
    private static final int MAX_LINE = 700;

    private ReportText() {}

    public static List<String> terminal(Report report) {
        List<String> lines = new ArrayList<>(table(report).lines());
        lines.addAll(faults(report.checks()));
        lines.add("");
        timeZone(report).ifPresent(lines::add);
        lines.add(Formats.excerpt(report.summary(), MAX_LINE));
        return lines;
    }

    public static List<String> markdown(Report report) {
        List<String> lines = new ArrayList<>(List.of("**" + markup(report.summary()) + "**", ""));
        lines.addAll(table(report).markdown());
        timeZone(report).ifPresent(line -> lines.addAll(List.of("", markup(line))));
        for (Outcome outcome : report.checks()) {
            if (outcome.exitCode() != 0) {
                lines.addAll(List.of("", "### " + markup(outcome.label()), ""));
                details(outcome).forEach(detail -> lines.add("- " + markup(detail)));
            }
        }
        return lines;
    }

    /** One line for each run that did not pass, with the first thing wrong in it. */
    public static List<String> inBrief(Report report) {
        return report.checks().stream()
                .filter(outcome -> outcome.exitCode() != 0)
                .map(outcome -> Formats.excerpt(
                        outcome.label() + ": " + details(outcome).get(0), MAX_LINE))
                .toList();
    }

    /** A paragraph for each run that did not pass. */
    static List<String> faults(List<Outcome> outcomes) {
        List<String> lines = new ArrayList<>();
        for (Outcome outcome : outcomes) {
            if (outcome.exitCode() != 0) {
                lines.addAll(List.of("", Formats.excerpt(outcome.label(), MAX_LINE)));
                details(outcome).forEach(detail -> lines.add("  " + Formats.excerpt(detail, MAX_LINE)));
            }
        }
        return lines;
    }

    private static Optional<String> timeZone(Report report) {
        return Optional.ofNullable(report.timezone()).map(zone -> "The old side ran in the time zone " + zone + ".");
    }

    private static String markup(String text) {
        return TextTable.escape(Formats.excerpt(text, MAX_LINE));
    }

    private static TextTable table(Report report) {
        TextTable table =
                new TextTable(3, "Layer", "Check", "Verdict", "In both", "Rounding", "Changed", "Only old", "Only new");
        for (Outcome outcome : report.checks()) {
            List<String> cells = new ArrayList<>(
                    List.of(outcome.layer(), outcome.label(), outcome.verdict().toString()));
            Diff rows = outcome.rows();
            if (rows != null) {
                LongStream.of(rows.both(), rows.rounding(), rows.changed(), rows.onlyOld(), rows.onlyNew())
                        .forEach(count -> cells.add(share(count, rows.total())));
            }
            table.add(cells);
        }
        return table;
    }

    /** Only none is 0%, and only all is 100%. */
    private static String share(long count, long total) {
        if (count == 0) {
            return "0";
        }
        double percent = 100.0 * count / total;
        String text = count == total
                ? "100"
                : percent < 0.01 ? "<0.01" : percent > 99.99 ? ">99.99" : String.format(Locale.ROOT, "%.2f", percent);
        return Formats.number(count) + " (" + text + "%)";
    }

    private static List<String> details(Outcome outcome) {
        Diff rows = outcome.rows();
        if (rows == null) {
            return List.of(String.valueOf(outcome.error()));
        }
        if (outcome.verdict() == Verdict.EMPTY) {
            return List.of("Neither side has a row, which proves nothing. Widen the query, or set `allowEmpty` if other"
                    + " values of its parameters find rows.");
        }
        List<String> lines = new ArrayList<>(
                rows.examples().stream().map(ReportText::example).toList());
        if (!rows.changedColumns().isEmpty()) {
            lines.add(rows.changedColumns().entrySet().stream()
                    .map(column -> column.getKey() + " in " + Formats.count(column.getValue(), "row"))
                    .collect(joining(", ", "Changed columns: ", ".")));
        }
        return lines;
    }

    private static String example(Example example) {
        String start = example.kind() + (example.key().isEmpty() ? "" : " at " + values(example.key()));
        if (example.oldValues().isEmpty() || example.newValues().isEmpty()) {
            String rest = values(example.oldValues()) + values(example.newValues());
            return rest.isEmpty() ? start : start + ": " + rest;
        }
        return example.oldValues().entrySet().stream()
                .map(old -> {
                    String now = example.newValues().get(old.getKey());
                    return old.getKey() + " was " + value(old.getValue(), now) + " and is "
                            + value(now, old.getValue());
                })
                .collect(joining(", ", start + ": ", ""));
    }

    private static String values(Map<String, @Nullable String> row) {
        return row.entrySet().stream()
                .map(cell -> cell.getKey() + "=" + value(cell.getValue(), null))
                .collect(joining(", "));
    }

    /** @param other the other side's, if it has one */
    private static String value(@Nullable String cell, @Nullable String other) {
        if (cell == null) {
            return "NULL";
        }
        return Cells.decimal(cell) != null
                ? cell
                : "'" + Formats.contrast(cell, other == null ? cell : other, 60) + "'";
    }
}
