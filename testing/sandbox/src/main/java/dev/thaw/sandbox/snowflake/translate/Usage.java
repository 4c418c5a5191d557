package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Table;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a statement has turned out to read and to use, as far as it is translated. */
final class Usage {
    private final Set<Table> tables = new LinkedHashSet<>();
    private final Set<Entry> views = new LinkedHashSet<>();
    private @Nullable String untrackable;

    void read(Table table) {
        tables.add(table);
    }

    void read(Entry view) {
        views.add(view);
    }

    /** Snowflake lists the changes only of projections, filters, inner joins and {@code UNION ALL}. */
    void untrackableIf(boolean condition, String feature) {
        untrackable = condition && untrackable == null ? feature : untrackable;
    }

    List<Table> tables() {
        return List.copyOf(tables);
    }

    List<Entry> views() {
        return List.copyOf(views);
    }

    @Nullable
    String untrackable() {
        return untrackable;
    }
}
