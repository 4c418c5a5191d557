package dev.thaw.snowflake;

import static dev.thaw.snowflake.SnowflakeSql.list;
import static dev.thaw.snowflake.SnowflakeSql.name;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.UtcOffsetType;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes rows to Snowflake through a temporary table of texts, since only INSERT takes an array bind. */
public final class SourceWriter implements SourceMerger {
    /**
     * Goes before each free text. The driver sends a large bind as CSV, in which {@code \N} means NULL, a byte order mark
     * at the start is dropped, and a carriage return is not quoted. A field that starts with a comma is safe from all three.
     */
    private static final String GUARD = ",";

    private static final DateTimeFormatter WITH_OFFSET =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.nnnnnnnnn xxx", Locale.ROOT);

    private final Snowflake session;
    private final Table table;
    private final List<Column> columns;
    private final @Nullable PositionTable positions;
    private final String stage;

    /** How many parts the next batch has in the stage. */
    private int parts;

    /** @param positions null before {@code init} has made them */
    public SourceWriter(Snowflake session, Table table, @Nullable PositionTable positions) {
        this.positions = positions;
        this.session = session;
        this.table = table;
        this.columns = table.sourceColumns();
        this.stage = name(table.source().sibling("THAW_STAGE"));
        // The driver stages large binds in the current schema.
        session.execute("USE SCHEMA " + SnowflakeSql.schema(table.source()));
        session.execute("CREATE OR REPLACE TEMPORARY TABLE %s (%s, DELETED VARCHAR, PART VARCHAR)"
                .formatted(stage, list(columns, column -> staged(column) + " VARCHAR " + SnowflakeSql.NO_COLLATION)));
    }

    /** Plain inserts, as an application that knows nothing of Thaw would make them. */
    public void insert(List<Row> rows) {
        stageRows(rows);
        session.execute(insertStatement());
    }

    /** The same for rows that may be there already. No two of them may have one key. */
    public void upsert(List<Row> rows) {
        stageRows(rows);
        statements().forEach(session::execute);
    }

    private void stageRows(List<Row> rows) {
        finishStage(rows.stream()
                .map(row -> new Write(table.identityOf(row), row, new Version(0, 0)))
                .toList());
    }

    @Override
    public void apply(Collection<Write> writes, Positions from, Positions to) {
        boolean inParts = parts > 0;
        finishStage(writes);
        session.execute("BEGIN TRANSACTION");
        if (!requireNonNull(positions).move(from, to)) {
            session.execute("ROLLBACK");
            throw ThawException.unavailable("Another instance has moved the positions in " + positions.name() + ".");
        }
        if (inParts || !writes.isEmpty()) {
            mergeOrRollBack(inParts ? statementsForParts() : statements());
        }
        session.execute("COMMIT");
    }

    @Override
    public Optional<String> refusal(Collection<Write> writes) {
        finishStage(writes);
        session.execute("BEGIN TRANSACTION");
        try {
            mergeOrRollBack(statements());
        } catch (SnowflakeException e) {
            if (e.isConstraintViolation()) {
                return Optional.of(String.valueOf(e.getMessage()));
            }
            throw e;
        }
        session.execute("ROLLBACK");
        return Optional.empty();
    }

    /** Snowflake undoes a failed statement, but leaves its transaction open. */
    private void mergeOrRollBack(List<String> statements) {
        try {
            statements.forEach(session::execute);
        } catch (SnowflakeException e) {
            if (e.isConstraintViolation()) {
                session.execute("ROLLBACK");
            }
            throw e;
        }
    }

    /**
     * Runs the sink's statements with no rows, so it fails if Snowflake would refuse the sink. It opens no transaction, whose locks
     * would outlast a command that is killed.
     */
    public void rehearse() {
        finishStage(List.of());
        if (positions != null) {
            positions.rehearse();
        }
        statements().forEach(session::execute);
    }

    /** A key that is deleted and written again is a new row, which must not keep the old one's skipped values. */
    private List<String> statements() {
        if (table.appendOnly()) {
            return List.of(insertStatement());
        }
        return table.skipped().isEmpty()
                ? List.of(merge(stage))
                : List.of(merge(stage + " WHERE DELETED = 'true'"), merge(stage + " WHERE DELETED = 'false'"));
    }

    /** The same where a key may be in several parts. Within one, its row comes after its delete. */
    private List<String> statementsForParts() {
        if (table.appendOnly()) {
            return statements();
        }
        String last = " QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY PART::NUMBER DESC, DELETED) = 1"
                .formatted(list(table.keyColumns(), this::typed));
        String latest = "(SELECT * FROM " + stage + last + ")";
        return table.skipped().isEmpty()
                ? List.of(merge(latest))
                : List.of(
                        merge("(SELECT * FROM " + stage + " WHERE DELETED = 'true'" + last + ")"),
                        merge(latest + " WHERE DELETED = 'false'"));
    }

    private String insertStatement() {
        return "INSERT INTO %s (%s) SELECT %s FROM %s"
                .formatted(name(table.source()), list(columns, SnowflakeSql::name), list(columns, this::typed), stage);
    }

    private String merge(String from) {
        return """
               MERGE INTO %s t
               USING (SELECT %s, DELETED::BOOLEAN AS DELETED FROM %s) s
               ON %s
               WHEN MATCHED AND s.DELETED THEN DELETE
               WHEN MATCHED THEN UPDATE SET %s
               WHEN NOT MATCHED AND NOT s.DELETED THEN INSERT (%s) VALUES (%s)""".formatted(
                        name(table.source()),
                        list(columns, column -> typed(column) + " AS " + staged(column)),
                        from,
                        table.keyColumns().stream()
                                .map(column -> "t." + assignment(column))
                                .collect(joining(" AND ")),
                        list(columns, this::assignment),
                        list(columns, SnowflakeSql::name),
                        list(columns, column -> "s." + staged(column)));
    }

    @Override
    public void stage(Collection<Write> writes) {
        if (parts++ == 0) {
            session.execute("TRUNCATE TABLE " + stage);
        }
        if (!writes.isEmpty()) {
            session.insertAll(
                    "INSERT INTO " + stage + " VALUES (" + list(columns, column -> "?") + ", ?, ?)",
                    writes.stream().map(this::texts).toList());
        }
    }

    private void finishStage(Collection<Write> writes) {
        stage(writes);
        parts = 0;
        // The table's defaults and constraints are worked out in the session that writes.
        SourceSession.withUsers(session);
    }

    private List<@Nullable String> texts(Write write) {
        Row row = write.row() == null ? keyAlone(write.identity()) : write.row();
        List<@Nullable String> texts = new ArrayList<>(columns.size() + 2);
        for (int i = 0; i < table.columns().size(); i++) {
            if (table.columns().get(i).isInSource()) {
                texts.add(text(row, i));
            }
        }
        texts.add(Boolean.toString(write.row() == null));
        texts.add(Integer.toString(parts));
        return texts;
    }

    private Row keyAlone(Identity identity) {
        @Nullable Object[] values = new Object[table.columns().size()];
        for (int i = 0; i < table.identity().size(); i++) {
            values[table.identity().get(i)] = identity.values().get(i);
        }
        return Row.of(values);
    }

    private @Nullable String text(Row row, int column) {
        if (table.keepsOffsetOf(column) && row.get(column) instanceof Instant time) {
            return WITH_OFFSET.format(
                    UtcOffsetType.at(time, row.get(column + 1) instanceof Long minutes ? minutes : 0));
        }
        String text = SnowflakeSql.text(row.get(column));
        return text != null && isFreeText(table.columns().get(column)) ? GUARD + text : text;
    }

    private String assignment(Column column) {
        return name(column) + " = s." + staged(column);
    }

    private String typed(Column column) {
        if (table.keepsOffsetOf(table.columns().indexOf(column))) {
            return "TO_TIMESTAMP_TZ(" + staged(column) + ", '" + SnowflakeMapping.TIMESTAMP_FORMAT + " TZH:TZM')";
        }
        return SnowflakeSql.fromText(
                column.sourceType(), isFreeText(column) ? "SUBSTR(" + staged(column) + ", 2)" : staged(column));
    }

    private static boolean isFreeText(Column column) {
        return SnowflakeMapping.of(column.sourceType()).isFreeText();
    }

    private String staged(Column column) {
        return "C" + table.columns().indexOf(column);
    }
}
