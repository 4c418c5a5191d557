package dev.thaw.clickhouse.schema;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.TargetName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A column as {@code system.columns} describes it.
 *
 * @param defaultKind such as {@code DEFAULT} or {@code MATERIALIZED}. Like the texts after it, it is empty if there is none
 */
record ColumnMetadata(String name, String type, String defaultKind, String expression, String comment, String codec) {
    /** By name, in the table's order. None if there is no such table. */
    static Map<String, ColumnMetadata> read(ClickHouse server, TargetName table) {
        Map<String, ColumnMetadata> columns = new LinkedHashMap<>();
        server.rows(
                        "SELECT name, type, default_kind, default_expression, comment, compression_codec FROM system.columns WHERE "
                                + ClickHouseSql.isTable("table", table) + " ORDER BY position")
                .forEach(row -> columns.put(
                        row.get(0).asText(),
                        new ColumnMetadata(
                                row.get(0).asText(),
                                row.get(1).asText(),
                                row.get(2).asText(),
                                row.get(3).asText(),
                                row.get(4).asText(),
                                row.get(5).asText())));
        return columns;
    }

    boolean isStored() {
        return !defaultKind.matches("ALIAS|EPHEMERAL");
    }

    String declaration() {
        return ClickHouseSql.quote(name) + " " + type + " " + defaultKind + " " + expression
                + ColumnDdl.comment(comment) + " " + codec;
    }

    /** The server also prints the arguments that were left out. */
    boolean hasCodec(String written) {
        List<String> wanted = Identifiers.splitList(written.replace(" ", ""));
        List<String> found = Identifiers.splitList(codec.replaceAll("^CODEC\\(|\\)$| ", ""));
        return wanted.size() == found.size()
                && IntStream.range(0, wanted.size())
                        .allMatch(i -> found.get(i).equals(wanted.get(i))
                                || found.get(i).startsWith(wanted.get(i) + "("));
    }
}
