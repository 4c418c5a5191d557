package dev.thaw.sandbox.snowflake.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A parsed statement. Those that change the catalogue are in {@link Definition}. */
public sealed interface Statement
        permits Definition,
                Statement.Select,
                Statement.Insert,
                Statement.Change,
                Statement.TransactionControl,
                Statement.Use,
                Statement.AlterSession,
                Statement.AlterUser,
                Statement.Show,
                Statement.Describe,
                Statement.Explain,
                Statement.OnStage {
    record Select(Query query) implements Statement {}

    record Insert(Name table, List<String> columns, Source rows) implements Statement {}

    /** {@code UPDATE}, {@code DELETE} and {@code TRUNCATE} are each a {@code MERGE} with one clause. */
    record Change(
            Verb verb,
            Name table,
            @Nullable String alias,
            @Nullable Source source,
            Expression condition,
            List<Clause> clauses)
            implements Statement {}

    /** An {@code INSERT} clause without columns assigns all of them in order. */
    record Clause(Verb verb, Expression condition, List<String> columns, List<Expression> values) {}

    enum Verb {
        INSERT,
        UPDATE,
        DELETE,
        MERGE,
        TRUNCATE
    }

    enum TransactionControl implements Statement {
        BEGIN,
        COMMIT,
        ROLLBACK
    }

    record Use(String kind, Name name) implements Statement {}

    record AlterSession(Map<String, String> set, List<String> unset) implements Statement {}

    /** Only the user's session parameters can be altered. */
    record AlterUser(AlterSession parameters) implements Statement {}

    /** The scope is {@code ACCOUNT}, {@code DATABASE}, {@code SCHEMA} or empty; the name may have no parts. */
    record Show(String subject, String like, String scope, Name in) implements Statement {}

    record Describe(Name table) implements Statement {}

    /** @param path inside the stage */
    record Location(Name stage, String path) {}

    sealed interface OnStage extends Statement {}

    record Unload(Location into, Query query, Map<String, String> format, Map<String, String> options)
            implements OnStage {}

    record ListFiles(Location location) implements OnStage {}

    record RemoveFiles(Location location) implements OnStage {}

    record DescribeStage(Name stage) implements OnStage {}

    /** Only {@code EXPLAIN SELECT * FROM table}. */
    record Explain(Name table) implements Statement {}
}
