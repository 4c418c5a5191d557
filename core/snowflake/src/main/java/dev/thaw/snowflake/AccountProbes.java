package dev.thaw.snowflake;

import static dev.thaw.model.Hazard.unless;
import static dev.thaw.snowflake.SnowflakeSql.name;
import static java.util.stream.Collectors.toCollection;

import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.model.Hazard;
import dev.thaw.model.Waiting;
import dev.thaw.model.scan.StagedFile;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.model.type.ColumnType;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.SourceOffset;
import dev.thaw.snowflake.SourceHistory.Delta;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Tries on scratch tables what Thaw assumes of Snowflake, and its manual does not promise. Each probe returns what it found wrong, or
 * throws {@link NotTried}.
 */
public final class AccountProbes {
    private static final int ROUNDS = 3;
    private static final String REPORT = " This is Thaw's to mend: please report it.";

    private final ScratchObjects scratch;
    private final Snowflake session;
    private final Environment environment;
    private final SourceProbes reads;

    /** The role or the account lacks what the probe needs, and a migration does not. */
    @SuppressWarnings("serial") // It is never serialized.
    public static final class NotTried extends RuntimeException {
        public NotTried(String reason) {
            super(reason);
        }
    }

    public AccountProbes(ScratchObjects scratch, Environment environment) {
        this.scratch = scratch;
        this.session = scratch.session();
        this.environment = environment;
        this.reads = new SourceProbes(session);
    }

    /** Another session commits a row just before each time and just after it. */
    public List<Hazard> repeatableReads(Duration settle) {
        SourceName table = scratch.probe("AT", "N NUMBER");
        Map<Instant, Long> expected = new LinkedHashMap<>();
        boolean right = true;
        try (Snowflake writer = new Snowflake(environment, "rehearsal")) {
            for (long round = 0; round < ROUNDS; round++) {
                insert(writer, table);
                Instant time = laterTime();
                laterTime();
                insert(writer, table);
                expected.put(time, 2 * round + 1);
                Waiting.sleep(settle);
                right &= reads.countAt(table, time) == 2 * round + 1;
            }
        }
        right &= expected.entrySet().stream().allMatch(read -> reads.countAt(table, read.getKey()) == read.getValue());
        return unless(
                right,
                "A read AT a time " + Formats.duration(settle)
                        + " in the past did not give the rows that had been committed by then. Raise `settle`, or set the account's READ_CONSISTENCY_MODE to GLOBAL.");
    }

    /** The rehearsal's own table has shapes, so {@code CHANGES} never runs on that. */
    public List<Hazard> changes() {
        SourceName source = scratch.probe("TRACKED", "N NUMBER");
        insert(session, source);
        Instant before = laterTime();
        laterTime();
        session.execute("UPDATE " + name(source) + " SET N = 2");
        session.execute("UPDATE " + name(source) + " SET N = 3");
        return unless(
                new ChangeTracking(session, define(source), null)
                        .changes(before, laterTime())
                        .toList()
                        .equals(List.of(new Delta(Row.of(1L), true), new Delta(Row.of(3L), false))),
                "CHANGES did not give the net change of a row that was updated twice." + REPORT);
    }

    /** The first statement is harmless, and the other two empty a column with no trace in DESCRIBE. */
    public List<Hazard> ddl() {
        SourceName source = scratch.probe("ALTERED", "N NUMBER");
        session.execute("ALTER TABLE " + name(source) + " ADD COLUMN M NUMBER");
        session.execute("INSERT INTO " + name(source) + " VALUES (1, 1)");
        Catalog catalog = new Catalog(session, source);
        ColumnIdentity identity = new ColumnIdentity(catalog, define(source));
        SourceOffset read = new SourceOffset(
                laterTime(),
                Positions.start(0),
                catalog.facts().createdOn(),
                identity.look(null).stamp());
        session.execute("ALTER TABLE " + name(source) + " SET COMMENT = 'harmless'");
        if (!identity.look(read).isSame()) {
            return List.of(new Hazard("A new comment was taken for DDL that changes columns." + REPORT));
        }
        session.execute("ALTER TABLE " + name(source) + " DROP COLUMN M");
        session.execute("ALTER TABLE " + name(source) + " ADD COLUMN M NUMBER");
        return unless(
                !identity.look(read).isSame(), "A column that was dropped and added again went unnoticed." + REPORT);
    }

    public List<Hazard> views() {
        SourceName table = scratch.probe("UNDER", "N NUMBER");
        List<Hazard> found = new ArrayList<>();
        for (String kind : List.of("VIEW", "SECURE VIEW")) {
            SourceName view = scratch.named(kind.replace(' ', '_'));
            attempt("CREATE " + kind + " " + name(view) + " AS SELECT N FROM " + name(table));
            Instant time = laterTime();
            long rows = reads.countAt(table, time);
            String token = new Catalog(session, view).changeToken();
            insert(session, table);
            found.addAll(unless(
                    reads.countAt(view, time) == rows,
                    "A read AT a time shows later rows in a " + kind + ". Move its tables instead."));
            found.addAll(
                    unless(
                            !new Catalog(session, view).changeToken().equals(token),
                            "The change token of a " + kind
                                    + " stayed the same when its table changed, so Thaw would miss that. Move its tables instead."));
        }
        return found;
    }

    /** The table is replaced, as dbt would. */
    public List<Hazard> futureGrants() {
        SourceName table = scratch.probe("REPLACED", "N NUMBER");
        Set<String> promised = readers("SHOW FUTURE GRANTS IN SCHEMA " + SnowflakeSql.schema(table), "grant_on");
        if (promised.isEmpty()) {
            throw new NotTried("The schema has no future grants of SELECT on tables.");
        }
        scratch.probe("REPLACED", "N NUMBER");
        promised.removeAll(readers("SHOW GRANTS ON TABLE " + name(table), "granted_on"));
        return unless(
                promised.isEmpty(),
                "A replaced table did not get the future grants to " + String.join(", ", promised)
                        + ". Have its job use COPY GRANTS.");
    }

    private Set<String> readers(String show, String kind) {
        return session
                .list(
                        show,
                        row -> List.of(row.getString("privilege"), row.getString(kind), row.getString("grantee_name")))
                .stream()
                .filter(grant -> grant.subList(0, 2).equals(List.of("SELECT", "TABLE")))
                .map(grant -> grant.get(2))
                .collect(toCollection(TreeSet::new));
    }

    /** What works in a session with no warehouse cannot wake one. */
    public List<Hazard> idleWarehouse() {
        SourceName table = scratch.probe("IDLE", "N NUMBER");
        try (Snowflake bare = withoutWarehouse()) {
            Catalog catalog = new Catalog(bare, table);
            bare.now();
            catalog.columns();
            catalog.facts();
            catalog.changeToken();
            return List.of();
        } catch (SnowflakeException e) {
            if (!e.lacksWarehouse()) {
                throw e;
            }
            return List.of(
                    new Hazard(
                            "Looking at an idle table takes a warehouse, which would wake at each `interval`. Make that long."));
        }
    }

    /** Snowflake signs a client in without a warehouse if the one that it names does not exist. */
    private Snowflake withoutWarehouse() {
        Map<String, String> variables = new HashMap<>(environment.variables());
        variables.put("SNOWFLAKE_WAREHOUSE", scratch.table().table());
        Snowflake bare = new Snowflake(new Environment(variables), "rehearsal");
        if (bare.one("SELECT CURRENT_WAREHOUSE()", row -> row.getString(1) != null)) {
            bare.close();
            throw new NotTried("Snowflake gives each session a warehouse.");
        }
        return bare;
    }

    public List<Hazard> errorCodes() {
        Instant before = session.now().minusSeconds(60);
        SourceName table = scratch.probe("ERRORS", "N NUMBER");
        List<Hazard> found = new ArrayList<>();
        expect("lost history", SnowflakeException::isHistoryGone, () -> reads.countAt(table, before), found);
        expect(
                "a table that is missing or hidden",
                SnowflakeException::isNotFound,
                () -> insert(session, scratch.named("NONE")),
                found);
        try (Snowflake bare = withoutWarehouse()) {
            expect("a missing warehouse", SnowflakeException::lacksWarehouse, () -> insert(bare, table), found);
        }
        session.execute("ALTER TABLE " + name(table) + " ADD CONSTRAINT NEGATIVE CHECK (N < 0) ENABLE NOVALIDATE");
        expect("a broken constraint", SnowflakeException::isConstraintViolation, () -> insert(session, table), found);
        return found;
    }

    private static void expect(
            String cause, Predicate<SnowflakeException> known, Runnable statement, List<Hazard> found) {
        try {
            statement.run();
            found.add(new Hazard("Snowflake gave no error for " + cause + "." + REPORT));
        } catch (SnowflakeException e) {
            found.addAll(unless(
                    known.test(e),
                    "Thaw does not know the error " + e.code() + " for " + cause + ". " + e.getMessage() + REPORT));
        }
    }

    /** The policy is the role's own, since one role cannot make another's. */
    public List<Hazard> projectionPolicies() {
        SourceName table = scratch.probe("PROJECTED", "N NUMBER");
        String policy = name(scratch.policy());
        attempt("CREATE PROJECTION POLICY " + policy
                + " AS () RETURNS PROJECTION_CONSTRAINT -> PROJECTION_CONSTRAINT(ALLOW => TRUE)");
        session.execute("ALTER TABLE " + name(table) + " MODIFY COLUMN N SET PROJECTION POLICY " + policy);
        return unless(
                !new PolicyFinder(session, table).findVisible().isEmpty(),
                "Snowflake does not list a projection policy, so Thaw would not see one that blanks a column."
                        + REPORT);
    }

    public List<Hazard> inexactJson() {
        SourceName table = scratch.probe("JSON", "V VARIANT");
        session.execute("INSERT INTO " + name(table)
                + " SELECT TO_VARIANT('2024-02-29'::DATE) UNION ALL SELECT TO_VARIANT('2024-02-29')");
        Column column = Column.plain("V", ColumnType.parse("VARIANT").orElseThrow(), true, "v");
        return unless(
                InexactJson.find(session, table, List.of(column)).equals(List.of(new InexactJson(column, 1))),
                "Snowflake does not tell a date in a VARIANT from its text, so Thaw cannot count the values that JSON would change."
                        + REPORT);
    }

    /** The manual describes the columns that an unload prints, and does not name them. */
    public List<Hazard> unload(SourceName stage, String folder) {
        SourceName source = scratch.probe("UNLOADED", "N NUMBER");
        insert(session, source);
        long rows = new Stage(session, stage)
                .unload(define(source), laterTime(), 0, folder).stream()
                        .mapToLong(StagedFile::rows)
                        .sum();
        return unless(
                rows == 1,
                "The unload of one row reports " + Formats.count(rows, "row") + ". Remove `stage`." + REPORT);
    }

    /** A probe's table, with its column N as the key. */
    private Table define(SourceName source) {
        TableConfig config = TableConfig.of(source, new TargetName("", ""), Writers.SNOWFLAKE, List.of("N"), Map.of());
        return new Definition(config, new Catalog(session, source).columns()).draft();
    }

    /** A time on Snowflake's clock that is after all that has happened so far. */
    private Instant laterTime() {
        Waiting.sleep(Duration.ofMillis(100));
        return session.now();
    }

    private static void insert(Snowflake writer, SourceName table) {
        writer.execute("INSERT INTO " + name(table) + " VALUES (1)");
    }

    private void attempt(String sql) {
        try {
            session.execute(sql);
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            throw new NotTried(e.getMessage());
        }
    }
}
