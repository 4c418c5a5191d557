package dev.thaw.model.table;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Table definitions for tests. */
public final class Tables {
    private Tables() {}

    /**
     * @param key empty for none
     * @param columns each a name and a type
     */
    public static Table of(String key, String... columns) {
        TableConfig config = TableConfig.of(
                SourceName.parse("D.S.T"),
                TargetName.parse("d.t"),
                Writers.KAFKA,
                key.isEmpty() ? List.of() : List.of(key),
                Map.of());
        List<CatalogColumn> catalog = Stream.of(columns)
                .map(column -> column.split(" ", 2))
                .map(parts -> CatalogColumn.of(parts[0], parts[1], true))
                .toList();
        return new Definition(config, catalog).table(2, null, false, Column::targetType);
    }
}
