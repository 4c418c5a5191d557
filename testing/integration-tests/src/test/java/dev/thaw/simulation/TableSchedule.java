package dev.thaw.simulation;

import java.util.List;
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
}
