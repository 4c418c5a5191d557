package dev.thaw.bridge;

import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SourceTable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Looks rows up in Snowflake, as it was at a time. */
final class SourceLookup {
    private final Table table;
    private final SourceTable byIdentity;
    private final SourceTable byKey;

    SourceLookup(Snowflake session, Table table) {
        this.table = table;
        this.byIdentity = new SourceTable(session, table);
        this.byKey = new SourceTable(session, table.byKeyAlone());
    }

    Map<Identity, Row> of(Instant time, List<Identity> identities) {
        return byIdentity.find(time, identities);
    }

    /** Also finds the row of a key that is under another identity. */
    Map<Identity, Row> ofKeys(Instant time, List<Identity> identities) {
        Map<Identity, Row> rows = new HashMap<>(of(time, identities));
        if (table.hasMovableRows()) {
            List<Identity> keys = identities.stream()
                    .filter(identity -> !rows.containsKey(identity))
                    .map(table::keyPartOf)
                    .distinct()
                    .toList();
            byKey.find(time, keys).values().forEach(row -> rows.put(table.identityOf(row), row));
        }
        return rows;
    }
}
