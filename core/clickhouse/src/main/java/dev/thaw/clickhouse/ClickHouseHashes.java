package dev.thaw.clickhouse;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import java.util.List;

/** Hashes given values as a fingerprint would, without a table. */
public final class ClickHouseHashes {
    private ClickHouseHashes() {}

    public static List<Long> of(ClickHouse server, List<Column> columns, Row values) {
        RowBinaryWriter row = new RowBinaryWriter();
        for (int i = 0; i < columns.size(); i++) {
            row.value(columns.get(i), values.get(i));
        }
        String hashes = columns.stream()
                .map(column -> "toUInt64(" + ClickHouseSql.hash(List.of(column)) + ")")
                .collect(joining(", "));
        String sql = "SELECT " + hashes + " FROM " + ClickHouseSql.inline(columns, row);
        return server.binary(sql, RowBinaryReader::readLong).toList();
    }
}
