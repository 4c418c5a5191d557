package dev.thaw.operations.plan;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.type.NumberType;
import dev.thaw.snowflake.Profile;
import dev.thaw.snowflake.Profile.ColumnProfile;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.Uniqueness;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Looks for sets of columns that could be a table's key. */
final class KeyFinder {
    private static final int COLUMNS_TO_COMBINE = 6;
    private static final int MAX_CANDIDATES = 25;
    private static final Pattern IDENTIFYING =
            Pattern.compile("(?i)(.*_)?(ID|KEY|UUID|GUID|NO|NUM|NUMBER|CODE)|.*(?-i:[a-z]Id)");

    private KeyFinder() {}

    /** The likely sets that are unique today, best first. */
    static List<List<Column>> guess(Snowflake session, SourceName source, Profile profile) {
        List<List<Column>> unique = Uniqueness.keysAmong(session, source, candidates(profile));
        return unique.stream()
                .filter(key -> unique.stream().noneMatch(other -> other.size() < key.size() && key.containsAll(other)))
                .toList();
    }

    /** Columns that could be in a key: those named like one first, then those with the most values. */
    private static List<ColumnProfile> comparable(Profile profile) {
        return profile.columns().stream()
                .filter(column -> {
                    ColumnType type = column.column().sourceType();
                    return type.comparesAlike() && !(type instanceof NumberType && type.scale() > 0);
                })
                .sorted(Comparator.comparing((ColumnProfile column) -> isUnlikelyKey(column.column()))
                        .thenComparing(ColumnProfile::distinct, Comparator.reverseOrder()))
                .toList();
    }

    /** Sets of up to three columns with enough values between them, those with the fewest unlikely members first. */
    private static List<List<Column>> candidates(Profile profile) {
        List<ColumnProfile> usable = comparable(profile).stream()
                .filter(column -> column.nulls() == 0)
                .limit(COLUMNS_TO_COMBINE)
                .toList();
        return IntStream.range(1, 1 << usable.size())
                .filter(members -> Integer.bitCount(members) <= 3)
                .mapToObj(members -> IntStream.range(0, usable.size())
                        .filter(i -> (members & (1 << i)) != 0)
                        .mapToObj(usable::get)
                        .toList())
                // The counts are estimates.
                .filter(set -> set.stream().mapToDouble(ColumnProfile::distinct).reduce(1, (one, other) -> one * other)
                        >= profile.rows() * 0.6)
                .map(set -> set.stream().map(ColumnProfile::column).toList())
                .sorted(Comparator.comparing((List<Column> set) ->
                                set.stream().filter(KeyFinder::isUnlikelyKey).count())
                        .thenComparing(List::size))
                .limit(MAX_CANDIDATES)
                .toList();
    }

    private static boolean isUnlikelyKey(Column column) {
        return !IDENTIFYING.matcher(column.sourceName()).matches();
    }
}
