package dev.thaw.operations.check;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.ScratchObjects;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceTable;
import dev.thaw.snowflake.SourceWriter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The rows of a rehearsal: a key, and a column for each type that goes through its {@link AwkwardValues} and NULL in turn. */
final class SampleRows {
    /** With so many values, the driver sends them through a stage. */
    static final int COUNT = 3_000;

    private static final List<String> TYPES = List.copyOf(AwkwardValues.ALL.keySet());

    private SampleRows() {}

    static Map<String, @Nullable Object> row(long id) {
        Map<String, @Nullable Object> row = new HashMap<>(Map.of(ScratchMigration.KEY, id));
        for (int i = 0; i < TYPES.size(); i++) {
            List<Object> values = requireNonNull(AwkwardValues.ALL.get(TYPES.get(i)));
            int pick = (int) (id % (values.size() + 1));
            row.put("V" + i, pick < values.size() ? values.get(pick) : null);
        }
        return row;
    }

    /** Makes the table, writes the rows as the Snowflake sink would, and returns what did not come back as it was written. */
    static List<Hazard> fill(Snowflake snowflake, TableConfig config) {
        Map<String, String> columns = new LinkedHashMap<>(Map.of(ScratchMigration.KEY, "NUMBER(18,0) NOT NULL"));
        IntStream.range(0, TYPES.size()).forEach(i -> columns.put("V" + i, TYPES.get(i)));
        new ScratchObjects(snowflake, config.source()).createTable(columns);
        Table table = new Definition(config, new Catalog(snowflake, config.source()).columns()).draft();
        List<Row> written =
                LongStream.range(0, COUNT).mapToObj(id -> row(table, row(id))).toList();
        new SourceWriter(snowflake, table, null).insert(written);
        List<Row> read = new SourceTable(snowflake, table)
                .rows(snowflake.now(), Slice.of(Minutes.ALL)).toList().stream()
                        .sorted(Comparator.comparing(row -> (Long) requireNonNull(row.get(0))))
                        .toList();
        if (read.size() != COUNT) {
            return List.of(new Hazard("Snowflake has " + Formats.count(read.size(), "row") + " of the "
                    + Formats.number(COUNT) + " that were sent."));
        }
        return IntStream.range(0, COUNT)
                .boxed()
                .flatMap(i -> table.differences(written.get(i), read.get(i)).stream()
                        .filter(column -> table.columns().get(column).isInSource())
                        .map(column -> AwkwardValues.changed(
                                table.columns().get(column),
                                written.get(i).get(column),
                                read.get(i).get(column))))
                .distinct()
                .toList();
    }

    private static Row row(Table table, Map<String, @Nullable Object> given) {
        return Row.of(table.columns().stream()
                .map(column -> Optional.ofNullable(column.isInSource() ? given.get(column.sourceName()) : null)
                        .map(column.sourceType()::coerce)
                        .orElse(null))
                .toArray());
    }
}
