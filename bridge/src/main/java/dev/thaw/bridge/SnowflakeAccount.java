package dev.thaw.bridge;

import dev.thaw.model.table.SourceName;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SourceStates;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks about all tables at once, and about each view by itself. */
final class SnowflakeAccount implements SourceAccount {
    private final Snowflake session;
    private final Map<SourceName, Catalog> catalogs = new HashMap<>();

    SnowflakeAccount(Snowflake session) {
        this.session = session;
    }

    @Override
    public Instant now() {
        return session.now();
    }

    @Override
    public Map<SourceName, SourceStates.State> states(List<SourceName> names) {
        Map<SourceName, SourceStates.State> states = new HashMap<>(new SourceStates(session).ofTables(names));
        names.forEach(name -> states.computeIfAbsent(
                name, other -> SourceStates.of(schema(other)).orElse(null)));
        return states;
    }

    @Override
    public Catalog schema(SourceName name) {
        return catalogs.computeIfAbsent(name, key -> new Catalog(session, key));
    }

    @Override
    public void close() {
        session.close();
    }
}
