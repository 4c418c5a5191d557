package dev.thaw.operations.plan;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TargetName;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Chooses the names in ClickHouse: a database for each schema, and the plain name for the readers' view. */
final class TargetNames {
    /** Both go into the names of topics and of files, which may have about 250 characters. */
    private static final int MAX_DATABASE = 50;

    private static final int MAX_TABLE = 100;

    private final Set<String> usedDatabases = new HashSet<>(Set.of("information_schema"));
    private final Map<List<String>, String> databases = new HashMap<>();
    private final Set<TargetName> used = new HashSet<>();
    private final Map<SourceName, TargetName> views = new HashMap<>();

    /** Every view is named before any target, so that a table called ORDERS_VERSIONS keeps its name beside ORDERS. */
    TargetNames(Collection<SourceName> tables) {
        for (SourceName table : tables) {
            String database = databases.computeIfAbsent(
                    List.of(table.database(), table.schema()),
                    schema -> firstFree(stem(String.join("_", schema), MAX_DATABASE), usedDatabases::add));
            views.put(table, take(database, stem(table.table(), MAX_TABLE)));
        }
    }

    TargetName view(SourceName table) {
        return requireNonNull(views.get(table));
    }

    /** Call it once for a table. */
    TargetName target(SourceName table) {
        return take(view(table).database(), view(table).table() + "_versions");
    }

    private TargetName take(String database, String stem) {
        return new TargetName(database, firstFree(stem, name -> used.add(new TargetName(database, name))));
    }

    private static String firstFree(String stem, Predicate<String> take) {
        String name = stem;
        for (int number = 2; !take.test(name); number++) {
            name = stem + "_" + number;
        }
        return name;
    }

    private static String stem(String name, int maxLength) {
        String lower = name.strip().toLowerCase(Locale.ROOT);
        if (Identifiers.ascii(lower).length() <= maxLength) {
            return lower;
        }
        String plain = lower.replaceAll("\\W", "_");
        return plain.substring(0, Math.min(plain.length(), maxLength));
    }
}
