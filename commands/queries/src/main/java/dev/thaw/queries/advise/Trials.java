package dev.thaw.queries.advise;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identifiers;
import dev.thaw.queries.advise.Advice.Measurement;
import dev.thaw.queries.advise.Advice.Trial;
import dev.thaw.queries.advise.Workload.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts a sample by each candidate key in ClickHouse, and measures what the filters then read. */
record Trials(ClickHouse clickhouse, Usage usage, Advisor.Request request, Consumer<String> progress) {
    private static final int GRANULARITY = 8_192;
    private static final int MAX_GRANULES = 2_000;

    /**
     * @param orderBys today's first
     * @param key what every sorting key ends in
     * @return null if the sample has no row
     */
    @Nullable
    Trial run(
            List<Column> columns,
            long tableRows,
            List<List<Column>> orderBys,
            List<Column> key,
            List<Filter> filters,
            Column mostUsed) {

        double share = Math.min(1, (double) request.sampleRows() / Math.max(1, tableRows));
        // A sample's granules shrink with it, so that each spans about the values that one would in the whole table.
        int granularity = (int) Math.min(
                GRANULARITY, Math.max(GRANULARITY * share, Math.max(64, request.sampleRows() / MAX_GRANULES)));
        try (ScratchTables scratch = new ScratchTables(clickhouse, request.database(), columns, granularity)) {
            progress.accept("Loading a sample into ClickHouse.");
            long rows = scratch.load(usage.sample(columns, share));
            if (rows == 0) {
                return null;
            }
            List<Measurement> measurements = new ArrayList<>();
            for (List<Column> orderBy : orderBys) {
                List<String> names = orderBy.stream().map(Trials::name).toList();
                progress.accept("Measuring orderBy: " + Formats.excerpt(names.toString(), 200));
                scratch.sortBy(
                        Stream.concat(orderBy.stream(), key.stream()).distinct().toList());
                Overlap overlap = Overlap.of(scratch.ranges(mostUsed));
                measurements.add(new Measurement(
                        names,
                        scratch.granules(List.of()),
                        mean(filters, scratch::granules),
                        Math.round(mean(filters, scratch::bytesRead)),
                        scratch.bytesOnDisk(),
                        overlap.overlaps(),
                        overlap.depth()));
            }
            int winner = Candidates.winner(measurements);
            List<Column> best = orderBys.get(winner);
            return new Trial(
                    rows,
                    granularity,
                    filters.size(),
                    name(mostUsed),
                    measurements.get(0),
                    measurements.get(winner),
                    measurements,
                    best.stream().map(Trials::yaml).collect(joining(", ", "orderBy: [", "]")),
                    best.isEmpty() ? null : usage.clusterByStatement(best));
        }
    }

    private static double mean(List<Filter> filters, ToLongFunction<List<Condition<Object>>> measure) {
        return filters.stream()
                        .mapToDouble(filter -> filter.weight() * measure.applyAsLong(filter.conditions()))
                        .sum()
                / filters.stream().mapToDouble(Filter::weight).sum();
    }

    static String name(Column column) {
        return Identifiers.display(column.sourceName());
    }

    private static String yaml(Column column) {
        String name = name(column);
        return name.matches("(?!(NULL|TRUE|FALSE|YES|NO|ON|OFF)$)\\w+")
                ? name
                : Json.MAPPER.valueToTree(name).toString();
    }
}
