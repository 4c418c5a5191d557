package dev.thaw.simulated;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Drift;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Write;
import dev.thaw.simulated.SimulatedSnowflake.Stored;
import dev.thaw.snowflake.ColumnIdentity;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceHistory;
import dev.thaw.snowflake.SourceHistory.Delta;
import dev.thaw.snowflake.SourceMerger;
import dev.thaw.snowflake.SourceRows;
import dev.thaw.snowflake.SourceSchema;
import dev.thaw.snowflake.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The statements that Thaw sends to the simulated Snowflake, under the names of one definition. */
public final class SimulatedSession implements SourceHistory, SourceRows, SourceMerger, SourceSchema {
    private final World world;
    private final SimulatedSnowflake snowflake;
    private final SimulatedSchema schema;
    private final Table table;
    private final List<Write> staged = new ArrayList<>();

    public SimulatedSession(World world, SimulatedSnowflake snowflake, Table table) {
        this.world = world;
        this.snowflake = snowflake;
        this.schema = snowflake.schema;
        this.table = table;
    }

    private void statement() {
        snowflake.betweenStatements.accept(100);
        snowflake.requireTable();
    }

    /** A statement that names every column. Just before it is the worst moment for DDL. */
    private void query() {
        snowflake.betweenStatements.accept(4);
        snowflake.requireTable();
        table.sourceColumns().forEach(schema::id);
    }

    private Stream<Row> rows(Instant time) {
        query();
        return snowflake.at(time).stream().map(stored -> schema.select(table, stored.row()));
    }

    private Stream<Row> rowsIn(Instant time, Slice slice) {
        return rows(time).filter(row -> slice.minutes().contains(table.minuteOf(row)));
    }

    private Row fetch(Row row) {
        snowflake.onFetch.accept(row);
        return row;
    }

    private String order(Row row) {
        return (table.hasKey() ? table.identityOf(row) : row).toString();
    }

    @Override
    public Instant now() {
        return world.instant();
    }

    @Override
    public void requireAsDefined() {
        require(Drift::change);
    }

    public void requireWritable() {
        require(Drift::obstacleToWrites);
    }

    private void require(Function<Drift, Optional<String>> absent) {
        absent.apply(new Drift(table, columns())).ifPresent(change -> {
            throw ThawException.refused(change);
        });
    }

    @Override
    public ColumnIdentity identity() {
        return new ColumnIdentity(this, table);
    }

    @Override
    public SourceFacts facts() {
        statement();
        return new SourceFacts(
                SourceFacts.Kind.TABLE,
                snowflake.createdAt().toString(),
                snowflake.byKey(0).size(),
                0,
                1,
                SourceFacts.Tracking.CHANGES,
                "",
                "",
                "");
    }

    @Override
    public String virtualColumnParameters() {
        return "";
    }

    @Override
    public List<CatalogColumn> columns() {
        statement();
        return schema.columns();
    }

    @Override
    public List<DdlTimes> ddlTimes() {
        statement();
        Instant created = snowflake.createdAt();
        return List.of(new DdlTimes(created, Collections.max(List.of(created, schema.lastDdl()))));
    }

    @Override
    public boolean existedAt(CatalogColumn column, Instant time) {
        statement();
        long values = schema.idOf(column.name()).map(id -> count(id, time)).orElse(0L);
        return values > 0
                && (column.byDefault() == null || values < snowflake.at(time).size());
    }

    @Override
    public String ddlHint(List<String> skipped) {
        List<String> names = columns().stream().map(CatalogColumn::name).toList();
        String last = names.stream()
                .filter(name -> !skipped.contains(name))
                .reduce((one, next) -> next)
                .orElseThrow();
        return names + " " + count(schema.idOf(last).orElseThrow(), now());
    }

    private long count(int id, Instant time) {
        return snowflake.at(time).stream()
                .filter(stored -> schema.value(stored.row(), id) != null)
                .count();
    }

    @Override
    public String changeToken() {
        return snowflake.changedAt().toString();
    }

    @Override
    public String positionsToken() {
        return snowflake.positions().toString();
    }

    @Override
    public Optional<Positions> positionsAt(Instant time) {
        return Optional.of(snowflake.positionsAt(time));
    }

    @Override
    public boolean reaches(Instant time) {
        return !time.isBefore(snowflake.createdAt());
    }

    @Override
    public boolean listsChangesFrom(Instant time) {
        return reaches(time) && !snowflake.refusesChanges;
    }

    @Override
    public Cursor<Delta> changes(Instant from, Instant to) {
        query();
        if (snowflake.refusesChanges) {
            throw SimulatedSnowflake.failure(904, "invalid identifier METADATA$ACTION");
        }
        Collection<Stored> before = selected(from);
        Collection<Stored> after = selected(to);
        return World.cursor(Stream.concat(
                        before.stream()
                                .filter(stored -> !after.contains(stored))
                                .map(stored -> new Delta(fetch(stored.row()), true)),
                        after.stream()
                                .filter(stored -> !before.contains(stored))
                                .map(stored -> new Delta(fetch(stored.row()), false)))
                .sorted(Comparator.comparing(delta -> order(delta.row()))));
    }

    private List<Stored> selected(Instant time) {
        return snowflake.at(time).stream()
                .map(stored -> new Stored(stored.id(), schema.select(table, stored.row())))
                .toList();
    }

    @Override
    public Cursor<Row> rows(Instant time, Slice slice) {
        return World.cursor(rowsIn(time, slice).map(this::fetch));
    }

    @Override
    public Map<Identity, Row> find(Instant time, Collection<Identity> identities) {
        return identities.isEmpty()
                ? Map.of()
                : rows(time)
                        .filter(row -> identities.contains(table.identityOf(row)))
                        .collect(toMap(table::identityOf, this::fetch));
    }

    @Override
    public Collection<Row> findKeysOf(Instant time, Collection<Identity> identities) {
        List<Object> keys = identities.stream().map(World::key).toList();
        return keys.isEmpty()
                ? List.of()
                : rows(time)
                        .filter(row -> keys.contains(row.get(0)))
                        .map(this::fetch)
                        .toList();
    }

    @Override
    public Map<Long, Fingerprint> fingerprints(Instant time, Slice slice, Grouping grouping) {
        return world.fingerprints(rowsIn(time, slice), grouping);
    }

    @Override
    public List<SourceTable.BadKey> badKeys(Instant time, int limit) {
        return List.of();
    }

    @Override
    public void stage(Collection<Write> writes) {
        staged.addAll(writes);
    }

    @Override
    public void apply(Collection<Write> last, Positions from, Positions to) {
        stage(last);
        List<Write> writes = List.copyOf(staged);
        staged.clear();
        query();
        assertThat(from).as("the positions that the sink expects").isEqualTo(snowflake.positions());
        Map<Object, Row> stored = snowflake.byKey(0);
        Map<Object, Row> lastOfKey = new HashMap<>();
        for (Write write : writes) {
            Object key = table.hasKey() ? World.key(write.identity()) : snowflake.newKey();
            lastOfKey.put(key, write.row() == null ? null : schema.write(table, write.row(), stored.get(key)));
            assertThat(write.row() != null
                            && snowflake.afterMarkers.contains(write.row().get(2)))
                    .as("Snowflake went past the cutover")
                    .isFalse();
        }
        world.call(() -> {
            snowflake.commit(lastOfKey, to);
            writes.forEach(write -> snowflake.merged.add(write.version()));
        });
    }

    @Override
    public Optional<String> refusal(Collection<Write> writes) {
        return Optional.empty();
    }
}
