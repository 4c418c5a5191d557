package dev.thaw.queries.compare;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.PeekingIterator;
import dev.thaw.queries.compare.Check.Tolerance;
import dev.thaw.queries.compare.Diff.Example;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Walks two sorted sides at once. Equal rows cancel one for one, and what is left of each identity is then paired. */
final class Differ {
    private static final int EXAMPLES_PER_KIND = 5;

    /** Bounds memory. Pairing early can miss a pair, which reports a difference and never hides one. */
    private static final int MAX_UNPAIRED = 10_000;

    private static final Comparator<@Nullable String> BY_VALUE =
            Comparator.<@Nullable String, @Nullable BigDecimal>comparing(
                            Cells::decimal, Comparator.nullsFirst(Comparator.naturalOrder()))
                    .thenComparing(Comparator.nullsFirst(Comparator.naturalOrder()));

    private enum Finding {
        ROUNDING("rounding only"),
        CHANGED("changed"),
        ONLY_OLD("only old"),
        ONLY_NEW("only new");

        private final String words;

        Finding(String words) {
            this.words = words;
        }
    }

    private final Layout layout;
    private final List<List<@Nullable String>> unpairedOld = new ArrayList<>();
    private final List<List<@Nullable String>> unpairedNew = new ArrayList<>();
    private final Map<Finding, Long> counts = new HashMap<>();
    private final Map<String, Long> changedColumns = new TreeMap<>();
    private final List<Example> examples = new ArrayList<>();

    Differ(Layout layout) {
        this.layout = layout;
    }

    Diff diff(PeekingIterator<String> oldLines, PeekingIterator<String> newLines) {
        long both = 0;
        String identity = "";
        while (oldLines.hasNext() || newLines.hasNext()) {
            int order = !newLines.hasNext()
                    ? -1
                    : !oldLines.hasNext() ? 1 : requireNonNull(oldLines.peek()).compareTo(newLines.peek());
            if (order == 0) {
                both++;
                oldLines.next();
                newLines.next();
                continue;
            }
            String line = requireNonNull((order < 0 ? oldLines : newLines).next());
            if (!layout.identityOf(line).equals(identity) || unpairedOld.size() + unpairedNew.size() >= MAX_UNPAIRED) {
                pair();
                identity = layout.identityOf(line);
            }
            (order < 0 ? unpairedOld : unpairedNew).add(layout.cells(line));
        }
        pair();
        return new Diff(
                both,
                counts.getOrDefault(Finding.ROUNDING, 0L),
                counts.getOrDefault(Finding.CHANGED, 0L),
                counts.getOrDefault(Finding.ONLY_OLD, 0L),
                counts.getOrDefault(Finding.ONLY_NEW, 0L),
                changedColumns,
                examples);
    }

    /** Pairs rows within tolerance first, in the order of their values. With a key, the rest pair up as changed. */
    private void pair() {
        unpairedOld.sort(this::compare);
        unpairedNew.sort(this::compare);
        List<List<@Nullable String>> restOld = new ArrayList<>();
        List<List<@Nullable String>> restNew = new ArrayList<>();
        int left = 0;
        int right = 0;
        while (left < unpairedOld.size() && right < unpairedNew.size()) {
            List<@Nullable String> one = unpairedOld.get(left);
            List<@Nullable String> other = unpairedNew.get(right);
            if (beyondTolerance(one, other).isEmpty()) {
                count(Finding.ROUNDING);
                left++;
                right++;
            } else if (compare(one, other) < 0) {
                restOld.add(unpairedOld.get(left++));
            } else {
                restNew.add(unpairedNew.get(right++));
            }
        }
        restOld.addAll(unpairedOld.subList(left, unpairedOld.size()));
        restNew.addAll(unpairedNew.subList(right, unpairedNew.size()));
        int pairs = layout.isKeyed() ? Math.min(restOld.size(), restNew.size()) : 0;
        IntStream.range(0, pairs).forEach(i -> changed(restOld.get(i), restNew.get(i)));
        restOld.stream().skip(pairs).forEach(row -> alone(Finding.ONLY_OLD, row));
        restNew.stream().skip(pairs).forEach(row -> alone(Finding.ONLY_NEW, row));
        unpairedOld.clear();
        unpairedNew.clear();
    }

    private int compare(List<@Nullable String> one, List<@Nullable String> other) {
        int order = 0;
        for (int i = layout.identity(); i < one.size() && order == 0; i++) {
            order = BY_VALUE.compare(one.get(i), other.get(i));
        }
        return order;
    }

    private List<Integer> beyondTolerance(List<@Nullable String> one, List<@Nullable String> other) {
        List<Integer> columns = new ArrayList<>();
        for (int i = layout.identity(); i < one.size(); i++) {
            if (!Objects.equals(one.get(i), other.get(i))
                    && !isRounding(layout.tolerance(i), one.get(i), other.get(i))) {
                columns.add(i);
            }
        }
        return columns;
    }

    private static boolean isRounding(@Nullable Tolerance tolerance, @Nullable String one, @Nullable String other) {
        BigDecimal first = Cells.decimal(one);
        BigDecimal second = Cells.decimal(other);
        return tolerance != null && first != null && second != null && tolerance.covers(first, second);
    }

    private void changed(List<@Nullable String> one, List<@Nullable String> other) {
        List<Integer> columns = beyondTolerance(one, other);
        columns.forEach(column -> changedColumns.merge(layout.columns().get(column), 1L, Long::sum));
        if (count(Finding.CHANGED) <= EXAMPLES_PER_KIND) {
            examples.add(new Example(Finding.CHANGED.words, key(one), named(one, columns), named(other, columns)));
        }
    }

    private void alone(Finding finding, List<@Nullable String> row) {
        if (count(finding) <= EXAMPLES_PER_KIND) {
            Map<String, @Nullable String> key = key(row);
            Map<String, @Nullable String> rest =
                    named(row, IntStream.range(key.size(), row.size()).boxed().toList());
            boolean isOld = finding == Finding.ONLY_OLD;
            examples.add(new Example(finding.words, key, isOld ? rest : Map.of(), isOld ? Map.of() : rest));
        }
    }

    private long count(Finding finding) {
        return counts.merge(finding, 1L, Long::sum);
    }

    private Map<String, @Nullable String> key(List<@Nullable String> row) {
        return named(
                row,
                IntStream.range(0, layout.isKeyed() ? layout.identity() : 0)
                        .boxed()
                        .toList());
    }

    private Map<String, @Nullable String> named(List<@Nullable String> row, List<Integer> columns) {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        columns.forEach(column -> values.put(layout.columns().get(column), row.get(column)));
        return values;
    }
}
