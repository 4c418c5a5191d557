package dev.thaw.queries;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A table for a terminal or for Markdown, whose cells stay text in either. */
public final class TextTable {
    private static final int MAX_CELL = 100;

    private final int textColumns;
    private final List<List<String>> rows = new ArrayList<>();

    /** @param textColumns how many columns come before the numbers, which line up on the right */
    public TextTable(int textColumns, String... header) {
        this.textColumns = textColumns;
        add(List.of(header));
    }

    /** A short row is filled with empty cells. */
    public void add(List<String> cells) {
        rows.add(IntStream.range(0, rows.isEmpty() ? cells.size() : rows.get(0).size())
                .mapToObj(i -> i < cells.size() ? Formats.excerpt(cells.get(i), MAX_CELL) : "")
                .toList());
    }

    public List<String> lines() {
        String format = IntStream.range(0, rows.get(0).size())
                .mapToObj(i -> (i < textColumns ? "%-" : "%") + width(i) + "s")
                .collect(joining("  "));
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }

    private int width(int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }

    public List<String> markdown() {
        List<String> lines = new ArrayList<>(rows.stream()
                .map(row -> row.stream().map(TextTable::escape).collect(joining(" | ", "| ", " |")))
                .toList());
        lines.add(
                1, "|" + "---|".repeat(textColumns) + "--:|".repeat(rows.get(0).size() - textColumns));
        return lines;
    }

    /** Text in which Markdown finds no markup. An issue tracker would also act on a bare @name or #number. */
    public static String escape(String text) {
        return text.replaceAll("[\\\\`*_\\[\\]<>|&~$]", "\\\\$0").replaceAll("[@#]|:(?=//)|(?<=www)\\.", "$0&#8203;");
    }
}
