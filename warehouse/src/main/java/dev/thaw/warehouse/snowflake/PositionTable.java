package dev.thaw.warehouse.snowflake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.Stored;
import dev.thaw.core.ThawException;
import dev.thaw.core.log.Positions;
import dev.thaw.core.table.SourceName;
import dev.thaw.core.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The one-row table in which the Snowflake sink keeps its positions. Each source table has its own, beside it, since
 * updates of one table block each other.
 */
public final class PositionTable {
    private final Snowflake session;
    private final Table table;
    private final SourceName name;

    public PositionTable(Snowflake session, String migration, Table table) {
        this.session = session;
        this.table = table;
        this.name = name(migration, table);
    }

    public static SourceName name(String migration, Table table) {
        return table.source()
                .sibling("THAW_" + migration.toUpperCase(Locale.ROOT).replace('-', '_') + "_"
                        + table.source().table() + "_POSITION");
    }

    public SourceName name() {
        return name;
    }

    /** What it takes to have the table, at the start of the log. Its history has to last as long as the source's. */
    public List<String> missingStatements(int retentionDays) {
        Positions start = Positions.start(table.partitions());
        String create = "CREATE TABLE IF NOT EXISTS %s (POSITIONS VARCHAR NOT NULL %s) DATA_RETENTION_TIME_IN_DAYS = %s"
                .formatted(SnowflakeSql.name(name), SnowflakeSql.NO_COLLATION, retentionDays);
        String fill = "INSERT INTO %1$s SELECT %2$s WHERE NOT EXISTS (SELECT 1 FROM %1$s)"
                .formatted(SnowflakeSql.name(name), SnowflakeSql.literal(text(start)));
        try {
            Optional<Positions> found = read(SnowflakeSql.name(name));
            if (!found.orElse(start).equals(start)) {
                throw ThawException.refused(name
                        + " holds the positions of an earlier migration with this name. Choose another `name`, or run: "
                        + dropStatement());
            }
            return found.isPresent() ? List.of() : List.of(fill);
        } catch (SnowflakeException e) {
            if (!e.isNotFound()) {
                throw e;
            }
            return List.of(create, fill);
        }
    }

    public Positions read() {
        return read(SnowflakeSql.name(name))
                .orElseThrow(() -> ThawException.refused(name + " is empty. Run `thaw init`."));
    }

    /** Empty if the row was not there yet. */
    public Optional<Positions> readAt(Instant time) {
        return read(SnowflakeSql.at(name, time));
    }

    private Optional<Positions> read(String from) {
        return session
                .query(
                        "SELECT POSITIONS FROM " + from,
                        row -> Stored.read(row.getString(1).getBytes(UTF_8), Positions.class))
                .toList()
                .stream()
                .findFirst();
    }

    /** Returns false if the positions were not as expected. Holds the table's lock until the transaction ends. */
    boolean move(Positions expected, Positions to) {
        return session.execute(
                        "UPDATE " + SnowflakeSql.name(name) + " SET POSITIONS = ? WHERE POSITIONS = ?",
                        text(to),
                        text(expected))
                > 0;
    }

    public String dropStatement() {
        return "DROP TABLE IF EXISTS " + SnowflakeSql.name(name);
    }

    private static String text(Positions positions) {
        return new String(Stored.write(positions), UTF_8);
    }
}
