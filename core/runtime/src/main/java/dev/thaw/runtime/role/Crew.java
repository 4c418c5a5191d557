package dev.thaw.runtime.role;

import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.Health;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/** The threads that run one role on the tables that this instance has the lease on. */
interface Crew {
    void add(Table table);

    void remove(Table table);

    Map<Table, Health> health();

    /** Those that a thread is at work on. */
    Set<Table> working();

    /** Tells the other processes how the tables are. It is called every second. */
    void beat();

    /** Lets the steps that are under way finish, says that the role has stopped, and forgets the tables. */
    void stop(Instant deadline);

    default void close() {}
}
