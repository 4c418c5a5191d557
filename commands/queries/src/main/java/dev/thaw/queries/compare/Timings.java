package dev.thaw.queries.compare;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.thaw.core.ThawException;
import dev.thaw.queries.TextTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** What {@code bench} measured. */
public record Timings(List<Timing> queries, Timing total) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    /**
     * @param speedup null unless the answers agree and have rows
     * @param answers null for the total
     */
    public record Timing(
            String query,
            String description,
            @Nullable Double snowflakeMs,
            @Nullable Double clickhouseMs,
            @Nullable Double speedup,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Outcome answers) {

        static Timing of(String description, Outcome answers, double snowflake, double clickhouse) {
            Double speedup = answers.verdict().agrees() ? snowflake / clickhouse : null;
            return new Timing(answers.label(), description, snowflake, clickhouse, speedup, answers);
        }

        static Timing untimed(String description, Outcome answers) {
            return new Timing(answers.label(), description, null, null, null, answers);
        }

        private List<String> figures() {
            return List.of(figure("%.1f", snowflakeMs), figure("%.1f", clickhouseMs), figure("%.2f", speedup));
        }

        private static String figure(String format, @Nullable Double number) {
            return number == null ? "" : String.format(Locale.ROOT, format, number);
        }
    }

    static Timings of(List<Timing> queries) {
        double snowflake = sum(queries, Timing::snowflakeMs);
        double clickhouse = sum(queries, Timing::clickhouseMs);
        Double speedup = queries.stream().allMatch(timing -> timing.speedup != null) ? snowflake / clickhouse : null;
        return new Timings(queries, new Timing("TOTAL", "", snowflake, clickhouse, speedup, null));
    }

    private static double sum(List<Timing> queries, Function<Timing, @Nullable Double> millis) {
        return queries.stream()
                .map(millis)
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .sum();
    }

    public int exitCode() {
        return Report.exitCode(outcomes());
    }

    public List<String> lines() {
        TextTable table =
                new TextTable(3, "Query", "Description", "Answers", "Snowflake ms", "ClickHouse ms", "Speedup");
        for (Timing timing : withTotal()) {
            String verdict =
                    timing.answers == null ? "" : timing.answers.verdict().toString();
            table.add(Stream.concat(Stream.of(timing.query, timing.description, verdict), timing.figures().stream())
                    .toList());
        }
        List<String> lines = new ArrayList<>(table.lines());
        lines.addAll(ReportText.faults(outcomes()));
        return lines;
    }

    /** Returns the file. */
    public Path writeCsv(Path directory, Instant now) {
        Path file = directory.resolve("benchmark_results_" + STAMP.format(now) + ".csv");
        try {
            Files.createDirectories(directory);
            try (CSVPrinter csv =
                    CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get().print(file, StandardCharsets.UTF_8)) {
                csv.printRecord("query", "description", "snowflake_ms", "clickhouse_ms", "speedup");
                for (Timing timing : withTotal()) {
                    csv.printRecord(Stream.concat(
                            Stream.of(timing.query, timing.description).map(Timings::inert),
                            timing.figures().stream()));
                }
            }
            return file;
        } catch (IOException e) {
            throw ThawException.misconfigured("Cannot write " + file + ". Name another directory with --out.");
        }
    }

    /** A spreadsheet would take such text for a formula. */
    private static String inert(String text) {
        return text.matches("(?s)\\s*[=+@-].*") ? "'" + text : text;
    }

    private List<Timing> withTotal() {
        return Stream.concat(queries.stream(), Stream.of(total)).toList();
    }

    private List<Outcome> outcomes() {
        return queries.stream().map(Timing::answers).filter(Objects::nonNull).toList();
    }
}
