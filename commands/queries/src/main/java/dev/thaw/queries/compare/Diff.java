package dev.thaw.queries.compare;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How two answers relate. Each row, or pair of rows, is in one count.
 *
 * @param rounding pairs that differ only within their tolerances
 * @param changed pairs with one key that differ by more
 * @param changedColumns in how many of the changed pairs each column differs
 */
public record Diff(
        long both,
        long rounding,
        long changed,
        long onlyOld,
        long onlyNew,
        Map<String, Long> changedColumns,
        List<Example> examples) {

    /** A row that one side lacks, or the key and the differing columns of a pair. */
    public record Example(
            String kind,
            Map<String, @Nullable String> key,
            @JsonProperty("old") Map<String, @Nullable String> oldValues,
            @JsonProperty("new") Map<String, @Nullable String> newValues) {}

    long total() {
        return both + rounding + changed + onlyOld + onlyNew;
    }

    Verdict verdict() {
        if (changed + onlyOld + onlyNew > 0) {
            return Verdict.DIFFERENT;
        }
        return rounding > 0 ? Verdict.ROUNDING : both > 0 ? Verdict.EQUAL : Verdict.EMPTY;
    }

    /** Each count as a percentage of all five. */
    @JsonProperty
    Map<String, Double> percent() {
        Map<String, Double> shares = new LinkedHashMap<>();
        double all = Math.max(1, total()) / 100.0;
        shares.put("both", both / all);
        shares.put("rounding", rounding / all);
        shares.put("changed", changed / all);
        shares.put("onlyOld", onlyOld / all);
        shares.put("onlyNew", onlyNew / all);
        return shares;
    }
}
