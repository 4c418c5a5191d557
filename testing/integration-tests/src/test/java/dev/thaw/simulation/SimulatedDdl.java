package dev.thaw.simulation;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Drift;
import dev.thaw.model.table.Evolution;
import dev.thaw.model.table.Redefinition;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TableConfig.ColumnConfig;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.simulated.SimulatedSchema;
import dev.thaw.simulated.SimulatedSnowflake;
import dev.thaw.simulated.World;
import dev.thaw.simulation.SchemaSimulation.Seen;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** The table's owner, who alters it at any moment, with few names to choose from. And the operator, who knows what was done. */
final class SimulatedDdl {
    /** No message has this word, since the roles store their problems too. */
    static final String SECRET = "hunter2";

    static final int NOTE = 2;
    private static final List<String> NAMES = List.of("A", "B", "C", "S", "X");
    private static final String TEXT = "VARCHAR(20)";

    private final World world;
    private final Random random;

    private final SimulatedSchema schema;
    private final Set<Enum<?>> seen;
    /** The id of the column that is never to be read, or -1. */
    private final int secret;
    /** The id of the column that each name stood for when the definition was made. */
    private Map<String, Integer> defined;
    /** The place in ClickHouse that each id got first. */
    private final Map<Integer, Integer> places = new HashMap<>();

    private int newNames;

    SimulatedDdl(World world, SimulatedSnowflake snowflake, Set<Enum<?>> seen) {
        this.world = world;
        this.random = world.random;

        this.schema = snowflake.schema;
        this.seen = seen;
        List<String> names = new ArrayList<>(List.of("A", "B", "S"));
        Collections.shuffle(names, random);
        names.forEach(name -> schema.add(CatalogColumn.of(name, TEXT, true), null));
        this.secret = random.nextBoolean() ? schema.idOf("S").orElseThrow() : -1;
        world.table = new Definition(
                        config(
                                secret < 0
                                        ? Map.of()
                                        : Map.of(schema.column(secret).name(), ColumnConfig.SKIPPED)),
                        schema.columns())
                .table(2, null, true, Column::targetType);
        remember(world.table);
    }

    private TableConfig config(Map<String, ColumnConfig> columns) {
        return TableConfig.of(world.table.source(), world.table.target(), Writers.KAFKA, List.of("ID"), columns)
                .sortedBy(List.of("AT"), "AT");
    }

    private void remember(Table table) {
        table.sourceColumns()
                .forEach(column ->
                        places.putIfAbsent(schema.id(column), table.columns().indexOf(column)));
        defined = schema.ids().stream().collect(toMap(id -> schema.column(id).name(), id -> id));
    }

    /** By id, the places of the columns that Thaw has followed from their start, and whose names have stood for no other. */
    Map<Integer, Integer> undisturbed() {
        Map<Integer, Integer> kept = new HashMap<>(places);
        kept.entrySet()
                .removeIf(place -> schema.column(place.getKey()) == null
                        || schema.hasSharedAName(place.getKey())
                        || !world.table
                                .columns()
                                .get(place.getValue())
                                .sourceName()
                                .equals(schema.column(place.getKey()).name()));
        return kept;
    }

    /** A row as a job in Snowflake writes it. Each value says which column it was written to. */
    Row row(Row fixed, int step) {
        List<Object> values = new ArrayList<>(fixed.values().subList(0, NOTE + 1));
        for (int id = NOTE + 1; id <= Collections.max(schema.ids()); id++) {
            values.add(id == secret ? SECRET + step : "id " + id + " at " + step);
        }
        return new Row(values);
    }

    private List<Integer> movable() {
        return schema.ids().stream().filter(id -> id > NOTE).toList();
    }

    /** One statement, or a few that belong together. */
    void alter() {
        List<Integer> ids = movable();
        List<String> free =
                NAMES.stream().filter(name -> schema.idOf(name).isEmpty()).toList();
        int kind = ids.isEmpty() ? 0 : random.nextInt(9);
        int id = ids.isEmpty() ? NOTE : ids.get(random.nextInt(ids.size()));
        id = ids.contains(secret) && random.nextInt(3) == 0 ? secret : id;
        if (kind < 2 && !free.isEmpty()) {
            add(free.get(random.nextInt(free.size())));
        } else if (kind == 2 && !free.isEmpty()) {
            schema.rename(id, free.get(random.nextInt(free.size())));
            seen.add(Seen.RENAMED);
        } else if (kind == 3) {
            schema.set(id, null);
            seen.add(Seen.DROPPED);
        } else if (kind == 4) {
            swap(id, ids.get(random.nextInt(ids.size())));
            seen.add(Seen.SWAPPED);
        } else if (kind == 5) {
            shiftFrom(ids.indexOf(id), ids);
        } else if (kind == 6) {
            schema.touch();
        } else {
            int length =
                    ColumnType.parse(schema.column(NOTE).type()).orElseThrow().size();
            schema.set(NOTE, CatalogColumn.of("NOTE", "VARCHAR(" + (length + 1) + ")", false));
            seen.add(Seen.WIDENED);
        }
    }

    private void add(String name) {
        boolean hasDefault = random.nextBoolean();
        schema.add(
                new CatalogColumn(name, TEXT, true, false, hasDefault ? "'seven'" : null, ""),
                hasDefault ? "seven" : null);
        seen.add(Seen.ADDED);
        if (world.table.columns().stream()
                .anyMatch(column -> column.sourceName().equals(name))) {
            seen.add(Seen.NAME_USED_AGAIN);
        }
    }

    private void swap(int one, int other) {
        String name = schema.column(one).name();
        schema.rename(one, schema.column(other).name());
        schema.rename(other, name);
    }

    /** Drops a column, and hands each name on to the next, so that DESCRIBE shows the same as before. */
    private void shiftFrom(int place, List<Integer> ids) {
        String name = schema.column(ids.get(place)).name();
        schema.set(ids.get(place), null);
        for (int id : ids.subList(place + 1, ids.size())) {
            String next = schema.column(id).name();
            schema.rename(id, name);
            name = next;
        }
        add(name);
        seen.add(Seen.UNSEEN_BY_DESCRIBE);
    }

    boolean hasDrifted() {
        return new Drift(world.table, schema.columns()).change().isPresent();
    }

    /** What the bridge makes of the columns by itself. */
    Table unattended() {
        return next(Evolution.unattended(world.table, schema.columns(), config(Map.of())));
    }

    /** What {@code init} makes of them, once the operator has hidden the secret and said what was renamed. */
    Table attended() {
        Table table = world.table;
        Set<String> known = table.columns().stream().map(Column::sourceName).collect(toSet());
        Map<String, ColumnConfig> columns = new HashMap<>();
        table.skipped().forEach(name -> columns.put(name, ColumnConfig.SKIPPED));
        if (schema.column(secret) != null) {
            if (!table.skipped().contains(schema.column(secret).name())) {
                seen.add(Seen.SECRET_RENAMED);
            }
            if (known.contains(schema.column(secret).name())) {
                schema.rename(secret, "N" + newNames++);
            }
            columns.put(schema.column(secret).name(), ColumnConfig.SKIPPED);
        }

        for (Column column : table.columns()) {
            Integer id = defined.get(column.sourceName());
            CatalogColumn now = id == null ? null : schema.column(id);
            boolean renamed = column.isInSource()
                    && now != null
                    && schema.idOf(column.sourceName()).isEmpty()
                    && !known.contains(now.name())
                    && !columns.containsKey(now.name());
            columns.put(
                    renamed ? now.name() : column.sourceName(),
                    new ColumnConfig(
                            renamed ? null : column.targetName(),
                            null,
                            null,
                            false,
                            renamed ? column.sourceName() : null));
        }
        schema.columns().forEach(column -> columns.putIfAbsent(column.name(), ColumnConfig.DEFAULT));
        try {
            return next(new Evolution(table, schema.columns(), config(columns)));
        } catch (ThawException e) {
            assertThat(e).hasMessageMatching(".*(older records call another column|that name is taken).*");
            columns.replaceAll((name, column) -> column.skip() || column.name() != null
                    ? column
                    : new ColumnConfig("n" + newNames++, null, null, false, column.was()));
            return next(new Evolution(table, schema.columns(), config(columns)));
        }
    }

    private Table next(Evolution evolution) {
        Table next = evolution.table(
                world.table.partitions(),
                column -> evolution.widenedType(column).orElse(column.targetType()));
        new Redefinition(world.table, next, evolution).requireAlterable();
        remember(next);
        return next;
    }
}
