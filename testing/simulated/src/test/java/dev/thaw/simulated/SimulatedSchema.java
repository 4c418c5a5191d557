package dev.thaw.simulated;

import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table's columns as Snowflake keeps them: each has an id for good, which is its place in a stored row, and which nobody is shown. */
public final class SimulatedSchema {
    private final World world;
    private final Map<Integer, CatalogColumn> byId = new TreeMap<>();
    /** What each column holds in the rows from before it was added. */
    private final List<Object> fills = new ArrayList<>();
    /** The ids of all columns that have had each name. */
    private final Map<String, Set<Integer>> owners = new HashMap<>();

    private Instant lastDdl = Instant.EPOCH;

    public SimulatedSchema(World world) {
        this.world = world;
        for (Column column : world.table.columns()) {
            if (column.isInSource()) {
                byId.put(
                        fills.size(),
                        CatalogColumn.of(
                                column.sourceName(), column.sourceType().toString(), column.nullable()));
            }
            fills.add(null);
        }
    }

    public List<CatalogColumn> columns() {
        return List.copyOf(byId.values());
    }

    public List<Integer> ids() {
        return List.copyOf(byId.keySet());
    }

    /** Null once it is dropped. */
    public CatalogColumn column(int id) {
        return byId.get(id);
    }

    public Optional<Integer> idOf(String name) {
        return ids().stream().filter(id -> byId.get(id).name().equals(name)).findAny();
    }

    public Instant lastDdl() {
        return lastDdl;
    }

    /** Returns the new column's id. */
    public int add(CatalogColumn column, Object fill) {
        fills.add(fill);
        set(fills.size() - 1, column);
        return fills.size() - 1;
    }

    public void rename(int id, String name) {
        CatalogColumn old = byId.get(id);
        set(id, new CatalogColumn(name, old.type(), old.nullable(), false, old.byDefault(), ""));
    }

    /** @param column null to drop it */
    public void set(int id, CatalogColumn column) {
        byId.compute(id, (same, old) -> column);
        if (column != null) {
            owners.computeIfAbsent(column.name(), name -> new HashSet<>()).add(id);
        }
        touch();
    }

    public boolean hasSharedAName(int id) {
        return owners.values().stream().anyMatch(ids -> ids.contains(id) && ids.size() > 1);
    }

    /** Any DDL. */
    public void touch() {
        world.pass(Duration.ofMillis(1));
        lastDdl = world.instant();
    }

    public Object value(Row stored, int id) {
        return id < stored.values().size() ? stored.get(id) : fills.get(id);
    }

    /** What a query by a definition's names gets. The past too is read with today's columns. */
    public Row select(Table table, Row stored) {
        return new Row(table.columns().stream()
                .map(column -> column.isInSource() ? value(stored, id(column)) : null)
                .toList());
    }

    /** What a statement by a definition's names leaves of a stored row, or of none. */
    public Row write(Table table, Row row, Row stored) {
        List<Object> values = IntStream.range(0, fills.size())
                .mapToObj(id -> value(stored == null ? Row.of() : stored, id))
                .collect(Collectors.toList());
        table.sourceColumns()
                .forEach(
                        column -> values.set(id(column), row.get(table.columns().indexOf(column))));
        return new Row(values);
    }

    public int id(Column column) {
        return idOf(column.sourceName())
                .orElseThrow(() -> SimulatedSnowflake.failure(904, "invalid identifier " + column.sourceName()));
    }
}
