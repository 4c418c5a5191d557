package dev.thaw.queries.advise;

import dev.thaw.model.table.Column;
import dev.thaw.queries.advise.Usage.Query;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What a set of queries asks of a table. A query weighs as much as the time that all its runs took. */
final class Workload {
    private static final int MAX_FILTERS = 20;

    private final Map<Column, Double> filterWeights = new HashMap<>();
    private final Map<Column, Double> joinWeights = new HashMap<>();
    private final Map<List<Condition<String>>, Double> filters = new LinkedHashMap<>();
    private double weight;
    private long runs;
    private long narrowingRuns;
    private int unparsed;

    /** Conditions that were asked together. */
    record Filter(List<Condition<Object>> conditions, double weight) {}

    Workload(QueryParser parser, List<Query> queries) {
        queries.forEach(
                query -> parser.reads(query.sql()).ifPresentOrElse(reads -> add(query, reads), () -> unparsed++));
    }

    private void add(Query query, List<Read> reads) {
        double each = Math.max(1, query.millis());
        for (Read read : reads) {
            weight += each;
            read.filtered().forEach(column -> filterWeights.merge(column, each, Double::sum));
            read.joined().forEach(column -> joinWeights.merge(column, each, Double::sum));
            if (!read.conditions().isEmpty()) {
                filters.merge(read.conditions(), each, Double::sum);
            }
        }
        runs += reads.isEmpty() ? 0 : query.runs();
        narrowingRuns += reads.stream().anyMatch(Read::narrows) ? query.runs() : 0;
    }

    /** Of the queries that read the table. */
    long runs() {
        return runs;
    }

    long narrowingRuns() {
        return narrowingRuns;
    }

    int unparsed() {
        return unparsed;
    }

    double filterShare(Column column) {
        return filterWeights.getOrDefault(column, 0.0) / Math.max(1, weight);
    }

    double joinShare(Column column) {
        return joinWeights.getOrDefault(column, 0.0) / Math.max(1, weight);
    }

    /** The heaviest filters, with the conditions whose constants can be worked out. */
    List<Filter> filters(Function<Condition<String>, Optional<Condition<Object>>> evaluate) {
        return filters.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .limit(MAX_FILTERS)
                .map(filter -> new Filter(
                        filter.getKey().stream()
                                .map(evaluate)
                                .flatMap(Optional::stream)
                                .toList(),
                        filter.getValue()))
                .filter(filter -> !filter.conditions.isEmpty())
                .toList();
    }
}
