package dev.thaw.snowflake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.core.ThawException;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Positions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The one-row table in which the Snowflake sink keeps its positions. Each source table has its own, beside it, since
 * updates of one table block each other.
 */
public record PositionTable(Snowflake session, String migration, Table table) {

    public static SourceName name(String migration, Table table) {
        return table.source()
                .sibling("THAW_" + migration.toUpperCase(Locale.ROOT).replace('-', '_') + "_"
                        + table.source().table() + "_POSITION");
    }

    public SourceName name() {
        return name(migration, table);
    }

    /** What it takes to have the table, at the start of the log. Its history has to last as long as the source's. */
    public List<String> missingStatements(int retentionDays) {
        Positions start = Positions.start(table.partitions());
        String create = "CREATE TABLE IF NOT EXISTS %s (POSITIONS VARCHAR NOT NULL %s) DATA_RETENTION_TIME_IN_DAYS = %s"
                .formatted(quoted(), SnowflakeSql.NO_COLLATION, retentionDays);
        String fill = "INSERT INTO %1$s SELECT %2$s WHERE NOT EXISTS (SELECT 1 FROM %1$s)"
                .formatted(quoted(), SnowflakeSql.literal(text(start)));
        try {
            Optional<Positions> found = read(session, quoted());
            if (!found.orElse(start).equals(start)) {
                throw ThawException.refused(name()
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
        return read(session, quoted()).orElseThrow(() -> ThawException.refused(name() + " is empty. Run `thaw init`."));
    }

    /** Empty if the row is not there. */
    static Optional<Positions> read(Snowflake session, String from) {
        return session
                .list(
                        "SELECT POSITIONS FROM " + from,
                        row -> VersionedJson.read(row.getString(1).getBytes(UTF_8), Positions.class))
                .stream()
                .findFirst();
    }

    /** Returns false if the positions were not as expected. Holds the table's lock until the transaction ends. */
    boolean move(Positions expected, Positions to) {
        String sql = "UPDATE " + quoted() + " SET POSITIONS = ? WHERE POSITIONS = ?";
        return session.execute(sql, text(to), text(expected)) > 0;
    }

    /** Fails if the role may not move the positions. */
    void rehearse() {
        read();
        session.execute("UPDATE " + quoted() + " SET POSITIONS = POSITIONS WHERE FALSE");
    }

    public String dropStatement() {
        return "DROP TABLE IF EXISTS " + quoted();
    }

    private static String text(Positions positions) {
        return new String(VersionedJson.write(positions), UTF_8);
    }

    private String quoted() {
        return SnowflakeSql.name(name());
    }
}
