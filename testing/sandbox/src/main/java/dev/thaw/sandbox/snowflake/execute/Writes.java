package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.listing.Rows;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.storage.EngineConnection;
import dev.thaw.sandbox.snowflake.storage.TableStore;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Source;
import dev.thaw.sandbox.snowflake.syntax.Statement.Change;
import dev.thaw.sandbox.snowflake.syntax.Statement.Clause;
import dev.thaw.sandbox.snowflake.syntax.Statement.Insert;
import dev.thaw.sandbox.snowflake.syntax.Statement.Verb;
import dev.thaw.sandbox.snowflake.translate.Translator;
import dev.thaw.sandbox.snowflake.types.DataType;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Runs the statements that change rows. */
final class Writes {
    /** Holds a batch's values until the session's next batch. */
    private static final String BOUND = "bound";

    private static final String HAS_CONFLICTS = """
            SELECT count(*) FROM (
              SELECT 1 FROM pending WHERE row_id IS NOT NULL GROUP BY row_id HAVING count(*) > 1 AND bool_or(verb = 'UPDATE'))
            """;

    private final Session session;
    private final EngineConnection connection;
    private final List<Binding> bindings;

    Writes(Session session, List<Binding> bindings) {
        this.session = session;
        this.connection = session.connection();
        this.bindings = bindings;
    }

    static Optional<List<Expression>> onlyRow(Insert insert) {
        return insert.rows() instanceof Source.Values values && values.rows().size() == 1
                ? Optional.of(values.rows().get(0))
                : Optional.empty();
    }

    static List<Expression> singles(List<Binding> bindings) {
        if (isBatch(bindings)) {
            throw SnowflakeException.unsupported("an array bind in anything but INSERT ... VALUES");
        }
        return bindings.stream().map(Binding::single).toList();
    }

    Rows insert(Insert insert) {
        Table table = session.namespace().table(insert.table());
        session.privileges().require("INSERT", Securable.of(table));
        session.requireWarehouse();
        String rows = onlyRow(insert)
                .filter(row -> isBatch(bindings))
                .map(row -> batch(table, insert.columns(), row))
                .orElseGet(() -> new Translator(session, singles(bindings), false).insert(table, insert));
        return counts(Map.of(Verb.INSERT, add(table, rows)));
    }

    long add(Table table, String rows) {
        TableStore store = session.account().storage().of(table);
        return session.writing(
                transaction -> transaction.write(connection, store, write -> store(table, store, write, rows)));
    }

    /** A failure undoes the whole statement. */
    private long store(Table table, TableStore store, long write, String rows) {
        long stored = store.insert(connection, write, table.columns(), rows);
        for (Rule.Check check : table.rules(Rule.Check.class)) {
            String violations =
                    new Translator(session, List.of(), false).violations(table, check, store.writtenBy(write));
            if (connection.queryLong(violations) > 0) {
                throw new SnowflakeException(
                        "001185",
                        "23514",
                        "Operation on table %s failed because CHECK constraint %s, which requires that %s, was violated"
                                .formatted(table.name(), Name.of(check.name()), check.clause()));
            }
        }
        return stored;
    }

    Rows change(Change change) {
        Table locked = session.namespace().table(change.table());
        session.requireWarehouse();
        TableStore store = session.account().storage().of(locked);
        Map<Verb, Long> counts = new EnumMap<>(Verb.class);
        for (Clause clause : change.clauses()) {
            session.privileges()
                    .require(
                            (change.verb() == Verb.TRUNCATE ? Verb.TRUNCATE : clause.verb()).name(),
                            Securable.of(locked));
            counts.put(clause.verb(), 0L);
        }
        session.writing(transaction -> {
            session.account()
                    .transactions()
                    .lock(transaction, store, session.parameters().lockTimeout(), connection);
            // Only now is the statement translated, so that it sees what the lock's last holder committed.
            Table table = session.namespace()
                    .findTable(change.table())
                    .filter(current -> current.id().equals(locked.id()))
                    .orElseThrow(() -> SnowflakeException.notFound("Table", change.table()));
            String pending = new Translator(session, singles(bindings), false).change(table, change);
            return transaction.write(connection, store, write -> {
                stage(change, pending, counts);
                return apply(table, store, write, counts);
            });
        });
        return change.verb() == Verb.TRUNCATE ? Executor.SUCCESS : counts(counts);
    }

    private String batch(Table table, List<String> columns, List<Expression> row) {
        connection.load(BOUND, bindings.stream().map(Binding::values).toList());
        List<Expression> binds = IntStream.range(0, bindings.size())
                .mapToObj(i -> bindings.get(i).decode(new Expression.Column(Name.of("$" + (i + 1)))))
                .toList();
        return new Translator(session, binds, false).insertForEach(table, columns, row, BOUND, bindings.size());
    }

    /** Works out the whole change before making any of it, so that the statement never reads its own writes. */
    private void stage(Change change, String pending, Map<Verb, Long> counts) {
        connection.execute("CREATE TEMPORARY TABLE pending AS " + pending);
        if (change.verb() == Verb.MERGE && connection.queryLong(HAS_CONFLICTS) > 0) {
            throw new SnowflakeException("100090", "42P18", "Duplicate row detected during DML action");
        }
        if (change.source() != null) {
            // A row that is matched twice is changed once, by either match.
            connection.execute("""
                    DELETE FROM pending WHERE rowid IN (
                      SELECT rowid FROM pending WHERE row_id IS NOT NULL QUALIFY row_number() OVER (PARTITION BY row_id) > 1)
                    """);
        }
        connection
                .query(
                        "SELECT verb, count(*) FROM pending GROUP BY verb",
                        row -> Map.entry(Verb.valueOf(row.getString(1)), row.getLong(2)))
                .forEach(count -> counts.put(count.getKey(), count.getValue()));
    }

    private long apply(Table table, TableStore store, long write, Map<Verb, Long> counts) {
        long updated = counts.getOrDefault(Verb.UPDATE, 0L);
        long rows = 0;
        if (updated + counts.getOrDefault(Verb.DELETE, 0L) > 0) {
            rows += store.end(connection, write, "SELECT row_id FROM pending WHERE row_id IS NOT NULL");
        }
        if (updated + counts.getOrDefault(Verb.INSERT, 0L) > 0) {
            String versions = "SELECT * EXCLUDE (verb) FROM pending WHERE verb <> 'DELETE'";
            rows += store(table, store, write, versions);
        }
        connection.execute("DROP TABLE pending");
        return rows;
    }

    private static boolean isBatch(List<Binding> bindings) {
        return bindings.stream().anyMatch(binding -> binding.values().size() != 1);
    }

    private static Rows counts(Map<Verb, Long> counts) {
        List<Field> fields = counts.keySet().stream()
                .map(verb -> switch (verb) {
                    case INSERT -> "inserted";
                    case UPDATE -> "updated";
                    default -> "deleted";
                })
                .map(done -> new Field("number of rows " + done, DataType.COUNT))
                .toList();
        return Rows.single(fields, counts.values().toArray());
    }
}
