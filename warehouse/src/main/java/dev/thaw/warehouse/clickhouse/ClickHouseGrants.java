package dev.thaw.warehouse.clickhouse;

import dev.thaw.core.config.Environment;
import dev.thaw.core.table.Table;
import java.util.List;
import java.util.stream.Stream;

/** The least that Thaw's user needs in ClickHouse, once the tables exist. */
public final class ClickHouseGrants {
    private ClickHouseGrants() {}

    public static List<String> statements(Environment environment, List<Table> tables) {
        String user = ClickHouseSql.quote(environment.find("CLICKHOUSE_USER").orElse("default"));
        return Stream.concat(
                        tables.stream().map(table -> "SELECT, INSERT ON " + ClickHouseSql.name(table.target())),
                        // The table functions input() and format() count as temporary tables.
                        Stream.of(
                                "SELECT ON system.mutations",
                                "SELECT ON system.processes",
                                "CREATE TEMPORARY TABLE ON *.*"))
                .map(grant -> "GRANT " + grant + " TO " + user)
                .toList();
    }
}
