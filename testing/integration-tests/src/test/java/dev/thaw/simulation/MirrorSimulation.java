package dev.thaw.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.model.control.RoleName;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.simulated.SimulatedClickHouse;
import dev.thaw.simulated.SimulatedSnowflake;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A mirror, with or without a key, in a random schedule. A reader looks after each statement, and must find a state of Snowflake's. */
final class MirrorSimulation implements TableSchedule {
    /** What a schedule came across. Schedules that never do prove little. */
    enum Seen {
        WINDOW_MOVED,
        CHUNKS_ABANDONED,
        REPAIR
    }

    private final Table table;
    private final Random random;
    private final SimulatedThaw thaw;
    private final SimulatedSnowflake snowflake;
    private final SimulatedClickHouse clickhouse;
    private final List<List<String>> states = new ArrayList<>();
    private int shown;
    private long ids;

    /** A role would take a failed assertion for a failure of its own, and start again. */
    private String fault;

    MirrorSimulation(SimulatedRoles roles) {
        random = roles.world.random;
        List<String> key = random.nextBoolean() ? List.of("ID") : List.of();
        table = TableSchedule.table(
                roles.nextName(), Writers.SNOWFLAKE, key, "ID NUMBER(18,0)", "AT TIMESTAMP_NTZ(3)", "NOTE VARCHAR");
        thaw = new SimulatedThaw(roles, table, SimulatedThaw.Writer.PRODUCER);
        thaw.init();
        snowflake = thaw.snowflake;
        clickhouse = thaw.clickhouse;
        clickhouse.partitioned = false;
        clickhouse.reader = this::read;
        states.add(List.of());
        change();
    }

    @Override
    public void step() {
        switch (random.nextInt(12)) {
            case 0, 1 -> change();
            case 2, 3, 4, 5 -> thaw.run(RoleName.BRIDGE, 1 + random.nextInt(12));
            case 6, 7, 8, 9 -> thaw.run(RoleName.SINK_CLICKHOUSE, 1 + random.nextInt(10));
            case 10 -> clickhouse.merge();
            default -> loseRows();
        }
        read();
        assertThat(fault).isNull();
        if (!thaw.bridge().abandoned().isEmpty()) {
            thaw.see(Seen.CHUNKS_ABANDONED);
        }
    }

    /** One transaction that inserts, updates and deletes, or empties and loads, or one statement that replaces the table. */
    private void change() {
        int how = random.nextInt(8);
        Map<Object, Row> writes = new HashMap<>();
        if (how > 0) {
            snowflake.byKey(0).forEach((key, row) -> {
                if (how == 1 || random.nextInt(3) == 0) {
                    writes.put(
                            key, how == 1 || random.nextBoolean() ? null : row((long) row.get(table.hasKey() ? 0 : 1)));
                }
            });
        }
        for (int left = random.nextInt(6); left > 0; left--) {
            long id = ids++;
            writes.put(table.hasKey() ? id : snowflake.newKey(), row(id));
        }
        if (how == 0) {
            snowflake.replace(writes);
        } else {
            snowflake.commit(writes, snowflake.positions());
        }
        states.add(text(snowflake.byKey(0).values()));
    }

    private Row row(long id) {
        Instant at = Instant.ofEpochSecond(60_000L * random.nextInt(3));
        String note = "state " + states.size();
        return table.hasKey() ? Row.of(id, at, note) : Row.of(null, id, at, note);
    }

    /** What the repair puts back has to come all at once too. */
    private void loseRows() {
        if (random.nextInt(4) > 0 || !thaw.viewIsOpen) {
            return;
        }
        thaw.settle(() -> true);
        clickhouse.truncate();
        states.add(List.of());
        states.add(text(snowflake.byKey(0).values()));
        thaw.migration.controlLog().requestRepair(table.target());
        for (int round = 0; round < 6; round++) {
            thaw.run(random.nextBoolean() ? RoleName.BRIDGE : RoleName.SINK_CLICKHOUSE, 6);
        }
        thaw.settle(() -> true);
        thaw.see(Seen.REPAIR);
    }

    private void read() {
        if (thaw.viewIsOpen && fault == null) {
            List<String> rows = text(clickhouse.rowsUnderFinal().values());
            int later = states.subList(shown, states.size()).indexOf(rows);
            fault = later >= 0 ? null : "A reader saw " + rows + " after " + states.get(shown);
            shown += Math.max(0, later);
        }
    }

    private List<String> text(Collection<Row> rows) {
        return rows.stream().map(row -> table.content(row).toString()).sorted().toList();
    }

    @Override
    public void judge() {
        thaw.settle(() -> thaw.viewIsOpen);
        assertThat(fault).isNull();
        assertThat(text(clickhouse.rowsUnderFinal().values())).isEqualTo(states.get(states.size() - 1));
        if (clickhouse.movedWindows > 0) {
            thaw.see(Seen.WINDOW_MOVED);
        }
    }
}
