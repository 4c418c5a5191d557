package dev.thaw.clickhouse.insert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.ClickHouseMapping;
import dev.thaw.clickhouse.ClickHouseSql;
import dev.thaw.clickhouse.Replicas;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.RowIdType;
import dev.thaw.model.version.Version;
import dev.thaw.protocol.progress.InsertAttempt;
import dev.thaw.protocol.progress.SnapshotPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Has ClickHouse read one file of a stage into the target. A row that does not fit is left out. */
public final class StagedLoad implements InsertRecovery.Rows {
    private static final Duration MAX_RUN = Duration.ofMinutes(15);

    /** Row ids count the file's rows, so each reading has to give them in the same order. */
    private static final Map<String, String> IN_ORDER =
            Map.of("max_threads", "1", "input_format_parquet_preserve_order", "1");

    private final ClickHouse server;
    private final Table table;
    private final Bucket bucket;

    private final List<String> structure = new ArrayList<>();
    private final List<String> conditions = new ArrayList<>();
    private final Map<Column, String> values = new LinkedHashMap<>();
    private final String file;
    private final Version version;

    public StagedLoad(ClickHouse server, Table table, Bucket bucket, SnapshotPlan plan, int split) {
        SnapshotPlan.Unload unload = requireNonNull(plan.unload());
        this.server = server;
        this.table = table;
        this.bucket = bucket;

        this.file = unload.files().get(split).name();
        this.version = plan.target().snapshotVersion();
        if (!table.hasKey()) {
            long first = RowIdType.ofSplitRow(split, 0);
            values.put(
                    table.columns().get(0),
                    "toInt64(%s + _place * %s)".formatted(first, RowIdType.ofSplitRow(split, 1) - first));
        }
        IntStream.range(0, unload.columns())
                .filter(i -> StagedFile.has(table.columns().get(i)))
                .forEach(this::add);
    }

    private void add(int index) {
        Column column = table.columns().get(index);
        String name = StagedFile.columnName(index);
        ClickHouseMapping.Staged staged = ClickHouseMapping.of(column).staged(column, "assumeNotNull(" + name + ")");
        structure.add(name + " Nullable(" + staged.type() + ")");
        conditions.add("if(isNull(%s), %s, %s)".formatted(name, column.acceptsNull(), staged.fits()));
        String value = "CAST(%s, %s)"
                .formatted(
                        staged.stored(),
                        ClickHouseSql.literal(column.targetType().base().name()));
        String absent = column.targetType().nullable() ? "NULL" : "[]";
        values.put(column, column.acceptsNull() ? "if(isNull(%s), %s, %s)".formatted(name, absent, value) : value);
    }

    /** The rows that fit, with columns named by their places, since the user's own names could hide those of the file. */
    private String rows() {
        String from = bucket.read(file, String.join(", ", structure));
        return "(SELECT %s FROM %s WHERE %s)"
                .formatted(
                        values.entrySet().stream()
                                .map(value -> value.getValue() + " AS " + alias(value.getKey()))
                                .collect(joining(", ")),
                        table.hasKey() ? from : "(SELECT *, rowNumberInAllBlocks() AS _place FROM " + from + ")",
                        String.join(" AND ", conditions));
    }

    private String alias(Column column) {
        return "_staged_" + table.columns().indexOf(column);
    }

    /** Whether the target has a row, as a condition on {@link #rows}. A cluster's shards get the file's keys from one node. */
    private String isStored() {
        List<Column> identity = ClickHouseSql.lookupColumns(table);
        String aliases = identity.stream().map(this::alias).collect(joining(", "));
        return "(%1$s) IN (SELECT %2$s FROM %3$s WHERE (%2$s) GLOBAL IN (SELECT %1$s FROM %4$s))"
                .formatted(aliases, ClickHouseSql.names(identity), ClickHouseSql.name(table.target()), rows());
    }

    /** The same as {@link #isOver(InsertAttempt)}, for whoever has no keys to the bucket. */
    public static boolean isOver(ClickHouse server, Table table, InsertAttempt attempt) {
        return new TargetWriter(server, table).isOver(attempt.token(), attempt.deadline(), MAX_RUN);
    }

    @Override
    public boolean isOver(InsertAttempt attempt) {
        return isOver(server, table, attempt);
    }

    @Override
    public InsertRecovery.Found find() {
        String sql = "SELECT count(), countIf(" + isStored() + ") FROM " + rows();
        JsonNode counts = bucket.hidingKeys(() ->
                new Replicas(server.with(reading()), table.target()).rows(sql).get(0));
        long rows = counts.get(0).asLong();
        long stored = counts.get(1).asLong();
        return new InsertRecovery.Found(
                rows,
                stored,
                rows - stored,
                stored == 0 ? all() : (token, deadline) -> insert("NOT " + isStored(), token, deadline));
    }

    @Override
    public InsertJournal.Insert all() {
        return (token, deadline) -> insert("TRUE", token, deadline);
    }

    private void insert(String condition, String token, Instant deadline) {
        String sql = "INSERT INTO %s (%s, _version, _deleted) SELECT *, toUInt128('%s'), 0 FROM %s WHERE %s AND %s"
                .formatted(
                        ClickHouseSql.name(table.target()),
                        ClickHouseSql.names(List.copyOf(values.keySet())),
                        version,
                        rows(),
                        TargetWriter.before(deadline),
                        condition);
        Map<String, String> settings = new TargetWriter(server, table).settings(MAX_RUN);
        settings.putAll(reading());
        settings.put("insert_deduplication_token", token);
        bucket.hidingKeys(() -> server.with(settings).execute(sql, token, MAX_RUN.multipliedBy(2)));
    }

    /** The Parquet reader can fail on a condition that is pushed down to it. */
    private Map<String, String> reading() {
        Map<String, String> settings = new HashMap<>(table.hasKey() ? Map.of() : IN_ORDER);
        settings.put("optimize_move_to_prewhere", "0");
        return settings;
    }
}
