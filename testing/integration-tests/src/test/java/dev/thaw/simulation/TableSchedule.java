package dev.thaw.simulation;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** What happens to one table in a random schedule, and the judge of what came of it. */
interface TableSchedule {
    int STEPS = 150;

    /** One thing that a role or a person does. */
    void step();

    /** Lets the roles catch up, and fails if a promise was broken. */
    void judge();

    /** Runs one schedule, in which a few tables of one kind share the roles. Returns what it came across. */
    static Set<Enum<?>> run(long seed, Function<SimulatedRoles, TableSchedule> kind) {
        try (SimulatedRoles roles = new SimulatedRoles(seed)) {
            List<TableSchedule> tables = Stream.generate(() -> kind.apply(roles))
                    .limit(roles.tableCount)
                    .toList();
            for (int step = 0; step < STEPS; step++) {
                tables.forEach(TableSchedule::step);
                if (roles.world.random.nextInt(10) == 0) {
                    roles.trim();
                }
            }
            roles.setStormy(false);
            tables.forEach(TableSchedule::judge);
            return roles.seen;
        }
    }

    /** Sorted by its time, which is {@code AT}. */
    static Table table(String name, List<String> key, String... columns) {
        return table(name, Writers.KAFKA, key, columns);
    }

    static Table table(String name, Writers writers, List<String> key, String... columns) {
        TableConfig config = TableConfig.of(
                        SourceName.parse("D.S." + name), TargetName.parse("d." + name), writers, key, Map.of())
                .sortedBy(List.of("AT"), "AT");
        List<CatalogColumn> catalog = Stream.of(columns)
                .map(column -> CatalogColumn.of(column.split(" ")[0], column.split(" ")[1], key.isEmpty()))
                .toList();
        return new Definition(config, catalog).table(2, null, true, Column::targetType);
    }
}
