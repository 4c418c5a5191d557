package dev.thaw.simulation;

import dev.thaw.bridge.SourceAccount;
import dev.thaw.model.table.SourceName;
import dev.thaw.simulated.SimulatedSession;
import dev.thaw.simulated.World;
import dev.thaw.snowflake.PositionTable;
import dev.thaw.snowflake.SourceFacts;
import dev.thaw.snowflake.SourceSchema;
import dev.thaw.snowflake.SourceStates.State;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The sources of a schedule and their positions, as the bridge's probe asks about them. */
record SimulatedAccount(World world, String migration, List<SimulatedThaw> tables) implements SourceAccount {
    @Override
    public Instant now() {
        return world.instant();
    }

    @Override
    public Map<SourceName, State> states(List<SourceName> names) {
        Map<SourceName, State> states = new HashMap<>();
        for (SimulatedThaw one : tables) {
            SimulatedSession session = one.snowflake.session(one.world.table);
            states.put(PositionTable.name(migration, one.world.table), state("", session.positionsToken()));
            if (one.snowflake.exists()) {
                states.put(
                        one.world.table.source(),
                        state(one.snowflake.createdAt().toString(), session.changeToken()));
            }
        }
        states.keySet().retainAll(names);
        world.call(() -> {});
        return states;
    }

    private static State state(String createdOn, String token) {
        return new State(createdOn, SourceFacts.Tracking.CHANGES, 1, token);
    }

    @Override
    public SourceSchema schema(SourceName name) {
        return tables.stream()
                .filter(one -> one.world.table.source().equals(name))
                .map(one -> one.snowflake.session(one.world.table))
                .findFirst()
                .orElseThrow();
    }
}
