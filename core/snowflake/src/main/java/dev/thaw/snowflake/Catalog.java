package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.literal;
import static dev.thaw.snowflake.SnowflakeSql.name;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Drift;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.progress.PolicyAudit.Policy;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What Snowflake says about a table or a view. */
public final class Catalog implements SourceSchema {
    private final Snowflake session;
    private final SourceName table;
    private final SourceLookup lookup;
    private boolean hasVirtualColumn;

    private record Described(CatalogColumn column, boolean isVirtual) {
        static Described of(ResultSet row) throws SQLException {
            return new Described(
                    new CatalogColumn(
                            row.getString("name"),
                            row.getString("type"),
                            "Y".equals(row.getString("null?")),
                            "Y".equals(row.getString("primary key")),
                            row.getString(row.getString("default") == null ? "expression" : "default"),
                            requireNonNullElse(row.getString("comment"), "")),
                    row.getString("expression") != null);
        }
    }

    public Catalog(Snowflake session, SourceName table) {
        this.session = session;
        this.table = table;
        this.lookup = new SourceLookup(session, table);
    }

    @Override
    public List<CatalogColumn> columns() {
        List<Described> described = describe();
        hasVirtualColumn = described.stream().anyMatch(Described::isVirtual);
        return described.stream().map(Described::column).toList();
    }

    private List<Described> describe() {
        try {
            return session.list("DESCRIBE TABLE " + name(table), Described::of);
        } catch (SnowflakeException e) {
            throw e.isNotFound() ? missing() : e;
        }
    }

    /** Of a view, as of the last {@link #facts}. An object that the role may not see is left out. */
    @Override
    public List<DdlTimes> ddlTimes() {
        return lookup.objects().stream()
                .flatMap(object -> DdlProbes.times(session, object).stream())
                .toList();
    }

    @Override
    public boolean existedAt(CatalogColumn column, Instant time) {
        return DdlProbes.existedAt(session, table, column, time);
    }

    @Override
    public String ddlHint(List<String> skipped) {
        return lookup.tables().stream()
                .map(one -> DdlProbes.hint(session, one, skipped))
                .collect(joining());
    }

    @Override
    public SourceFacts facts() {
        return findFacts().orElseThrow(this::missing);
    }

    /** Empty if the table, its schema or its database is gone, or hidden from the role. */
    public Optional<SourceFacts> findFacts() {
        return lookup.find();
    }

    /** Whether Snowflake works out some of its values at each read, in the reader's session. */
    boolean isComputedOnRead() {
        return lookup.isView() || describe().stream().anyMatch(Described::isVirtual);
    }

    @Override
    public String virtualColumnParameters() {
        return hasVirtualColumn ? SourceSession.digestOfUsers(session) : "";
    }

    /** False for a view of which Snowflake does not say what it reads. */
    public boolean showsWhatItReads() {
        return facts().kind() != SourceFacts.Kind.VIEW || lookup.references().isPresent();
    }

    /** Fails if Snowflake cannot read it as of a time, as with a view of an external table. It reads no row, and returns the facts. */
    public SourceFacts requireTimeTravel() {
        if (lookup.isShared()) {
            throw ThawException.refused(
                    table
                            + " is in a shared database, which has no Time Travel, and checkpoints need that. Move a copy of it, or run Thaw in the account that shares it.");
        }
        SourceFacts facts = facts();
        facts.lacksHistory(table).ifPresent(reason -> {
            throw ThawException.refused(reason);
        });
        session.list("SELECT 1 FROM " + SnowflakeSql.at(table, session.now()) + " LIMIT 0", row -> true);
        return facts;
    }

    public boolean hasCheckConstraints() {
        String sql =
                """
                SELECT COUNT(*) FROM %s.INFORMATION_SCHEMA.CHECK_CONSTRAINTS
                WHERE CONSTRAINT_SCHEMA = %s AND CONSTRAINT_TABLE = %s""".formatted(Identifiers.quote(table.database()), literal(table.schema()), literal(table.table()));
        return session.one(sql, row -> row.getLong(1)) > 0;
    }

    /** A token that is different after any change to the table's rows. */
    public String changeToken() {
        return session.one("SELECT " + changeTokenOf(table), row -> String.valueOf(row.getString(1)));
    }

    static String changeTokenOf(SourceName table) {
        return "SYSTEM$LAST_CHANGE_COMMIT_TIME(" + literal(name(table)) + ")";
    }

    /** Empty for a tag's policy, since the tag may be inherited, and its policy serves other tables too. Empty for a view too. */
    public Optional<String> detachStatement(Policy policy) {
        String column = " MODIFY COLUMN " + Identifiers.quote(String.valueOf(policy.column()));
        String change = switch (policy.kind()) {
            case MASKING_POLICY -> column + " UNSET MASKING POLICY";
            case PROJECTION_POLICY -> column + " UNSET PROJECTION POLICY";
            case ROW_ACCESS_POLICY -> " DROP ALL ROW ACCESS POLICIES";
            case AGGREGATION_POLICY -> " UNSET AGGREGATION POLICY";
        };
        return policy.tag() == null && facts().kind() == SourceFacts.Kind.TABLE
                ? Optional.of("ALTER TABLE " + name(table) + change)
                : Optional.empty();
    }

    /** Pauses the Snowflake sink while a row of the definition may not fit the table. */
    public void requireWritable(Table defined) {
        new Drift(defined, columns()).obstacleToWrites().ifPresent(this::pause);
    }

    /** Pauses a reader at any change of the columns. */
    public void requireAsDefined(Table defined) {
        new Drift(defined, columns()).change().ifPresent(this::pause);
    }

    private void pause(String change) {
        throw ThawException.refused(table + " is paused until its definition has followed, since in Snowflake " + change
                + ". Wait for the bridge to follow that, or do what it asks.");
    }

    private ThawException missing() {
        return ThawException.misconfigured(
                "Snowflake has no table " + table + ", or the role may not see it. Check `source` and SNOWFLAKE_ROLE.");
    }
}
