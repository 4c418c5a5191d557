package dev.thaw.queries.advise;

import dev.thaw.model.Formats;
import dev.thaw.queries.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code advise} found. Null stands for what the role may not read.
 *
 * @param queries how many runs of queries read the table
 * @param trial null if there was no row to load or no filter to try
 */
public record Advice(
        String source,
        Worth worth,
        String clusterBy,
        @Nullable Clustering clustering,
        @Nullable Double reclusteringCredits,
        long queries,
        int unparsedQueries,
        List<ColumnUse> columns,
        @Nullable Trial trial) {

    /** @param unfit why it cannot be in a sorting key, if it cannot */
    public record ColumnUse(
            String name,
            double filterShare,
            double joinShare,
            long distinct,
            @Nullable String unfit) {}

    /**
     * @param overlapColumn the column that overlaps and depth are measured by
     * @param orderBy the winner, for the config
     * @param clusterBy the winner, for Snowflake
     */
    public record Trial(
            long rows,
            int granularity,
            int filters,
            String overlapColumn,
            Measurement before,
            Measurement after,
            List<Measurement> candidates,
            String orderBy,
            @Nullable String clusterBy) {}

    /** What is read is a mean over the filters, by their weights. */
    public record Measurement(
            List<String> orderBy,
            long granules,
            double granulesRead,
            long bytesRead,
            long bytesOnDisk,
            double overlaps,
            double depth) {}

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        TextTable tests = new TextTable(3, "Test", "Holds", "Evidence");
        worth.tests().forEach(test -> tests.add(List.of(test.name(), answer(test.holds()), test.evidence())));
        section(
                lines,
                "Is a clustering key worth it for " + source + "? Four tests should hold: " + answer(worth.worthIt())
                        + ".",
                tests.lines());
        section(lines, "In Snowflake", snowflake());
        section(
                lines,
                "Queries that read it: " + Formats.number(queries) + ". Not understood: " + unparsedQueries + ".",
                uses());
        if (trial == null) {
            lines.add("Nothing was measured. That needs rows, and queries that compare a column with constants. If the"
                    + " history has none, or the role may not read it, give some with --queries FILE.");
        } else {
            section(
                    lines,
                    "In ClickHouse: " + Formats.count(trial.filters, "filter") + " on "
                            + Formats.count(trial.rows, "row")
                            + ", in granules of " + Formats.number(trial.granularity) + ". Overlaps and depth are by "
                            + trial.overlapColumn + ".",
                    measurements(trial));
            lines.addAll(conclusion(trial));
        }
        return lines.stream().map(line -> Formats.excerpt(line, 500)).toList();
    }

    private static void section(List<String> lines, String title, List<String> body) {
        lines.add(title);
        body.forEach(line -> lines.add("  " + line));
        lines.add("");
    }

    private List<String> snowflake() {
        List<String> lines =
                new ArrayList<>(List.of("Clustering key: " + (clusterBy.isEmpty() ? "none" : clusterBy) + "."));
        lines.addAll(
                clustering == null
                        ? List.of("Micro-partitions, overlaps and depth: unknown.")
                        : clustering.explanation());
        lines.add("Credits for reclustering in " + Usage.DAYS + " days: "
                + (reclusteringCredits == null ? "unknown" : figure(reclusteringCredits)) + ".");
        return lines;
    }

    private List<String> uses() {
        TextTable table = new TextTable(2, "Column", "Can sort", "In filters", "In joins", "Distinct");
        columns.forEach(column -> table.add(List.of(
                column.name,
                column.unfit == null ? "yes" : "no: " + column.unfit,
                percent(column.filterShare),
                percent(column.joinShare),
                Formats.number(column.distinct))));
        return columns.isEmpty() ? List.of() : table.lines();
    }

    private static List<String> measurements(Trial trial) {
        TextTable table =
                new TextTable(2, "orderBy", "Key", "Granules read", "Bytes read", "On disk", "Overlaps", "Depth");
        for (Measurement each : trial.candidates) {
            table.add(List.of(
                    each.orderBy.isEmpty() ? "(none)" : String.join(", ", each.orderBy),
                    each.equals(trial.before) ? "today" : each.equals(trial.after) ? "best" : "",
                    figure(each.granulesRead) + " of " + Formats.number(each.granules),
                    bytes(each.bytesRead),
                    bytes(each.bytesOnDisk),
                    figure(each.overlaps),
                    figure(each.depth)));
        }
        return table.lines();
    }

    private static List<String> conclusion(Trial trial) {
        if (trial.after.equals(trial.before)) {
            return List.of("Keep today's key: no other is clearly better.");
        }
        return List.of(
                "The best key reads " + percent(trial.after.granulesRead / trial.after.granules)
                        + " of the granules, and today's " + percent(trial.before.granulesRead / trial.before.granules)
                        + ".",
                "  In the config, before `thaw init`:  " + trial.orderBy,
                "  The same for Snowflake:             " + (trial.clusterBy == null ? "no key" : trial.clusterBy),
                "Sorting columns can never be NULL, and a change to one costs a second write, which ends the old row.",
                "Leave out any column that changes often.");
    }

    private static String answer(@Nullable Boolean holds) {
        return holds == null ? "unknown" : holds ? "yes" : "no";
    }

    private static String figure(double number) {
        return String.format(Locale.ROOT, "%,.1f", number);
    }

    private static String percent(double share) {
        return figure(100 * share) + "%";
    }

    static String bytes(long bytes) {
        int power = Math.min(4, (Long.toString(bytes).length() - 1) / 3);
        return figure(bytes / Math.pow(1_000, power)) + " "
                + List.of("B", "kB", "MB", "GB", "TB").get(power);
    }
}
