package dev.thaw.queries.advise;

import dev.thaw.model.table.Column;
import dev.thaw.queries.advise.Advice.Measurement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Which keys are worth measuring, and which of those wins. */
final class Candidates {
    private static final int MAX_COLUMNS = 4;

    /** Each column of a key constrains the producers, so a longer key has to be better by more than this. */
    private static final double MARGIN = 1.1;

    private Candidates() {}

    /** The columns that queries use: by use in filters, then dates, then few distinct values. */
    static List<Column> rank(Map<Column, Long> distinct, Workload workload) {
        return distinct.keySet().stream()
                .filter(column -> workload.filterShare(column) + workload.joinShare(column) > 0)
                .sorted(Comparator.<Column>comparingDouble(column -> -workload.filterShare(column))
                        .thenComparing(column -> !column.sourceType().isCalendar())
                        .thenComparing(fewestFirst(distinct)))
                .toList();
    }

    /** The best columns as they rank, the same with the fewest values first, and each one alone. */
    static List<List<Column>> keys(List<Column> ranked, Map<Column, Long> distinct) {
        List<List<Column>> keys = new ArrayList<>();
        for (int size = 1; size <= Math.min(MAX_COLUMNS, ranked.size()); size++) {
            List<Column> best = ranked.subList(0, size);
            keys.add(best);
            keys.add(best.stream().sorted(fewestFirst(distinct)).toList());
            keys.add(List.of(best.get(size - 1)));
        }
        return keys;
    }

    private static Comparator<Column> fewestFirst(Map<Column, Long> distinct) {
        return Comparator.comparing(column -> distinct.getOrDefault(column, 0L));
    }

    /** @param measurements today's key first */
    static int winner(List<Measurement> measurements) {
        Comparator<Measurement> byReads = Comparator.comparingDouble(Measurement::granulesRead);
        double enough = MARGIN * Collections.min(measurements, byReads).granulesRead();
        if (measurements.get(0).granulesRead() <= enough) {
            return 0;
        }
        List<Measurement> good = measurements.stream()
                .filter(each -> each.granulesRead() <= enough)
                .toList();
        Comparator<Measurement> byLength =
                Comparator.comparingInt(each -> each.orderBy().size());
        return measurements.indexOf(Collections.min(good, byLength.thenComparing(byReads)));
    }
}
