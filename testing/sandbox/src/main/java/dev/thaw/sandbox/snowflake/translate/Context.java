package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Expression;
import dev.thaw.sandbox.snowflake.syntax.Source.Moment;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all parts of one statement's translation share. */
final class Context {
    private final Session session;
    private final long time;
    private final List<Expression> binds;
    private final boolean describeOnly;
    private final Times times;
    private final Casts casts;
    private final Usage usage = new Usage();
    private @Nullable Moment moment;
    private int names;

    Context(Session session, List<Expression> binds, boolean describeOnly) {
        this.session = session;
        this.time = session.account().transactions().now();
        this.binds = binds;
        this.describeOnly = describeOnly;
        this.times = new Times(session.parameters().timeZone());
        this.casts = new Casts(times, session.parameters());
    }

    Session session() {
        return session;
    }

    /** In epoch milliseconds: both {@code CURRENT_TIMESTAMP} and the moment at which tables are read. */
    long time() {
        return time;
    }

    boolean describeOnly() {
        return describeOnly;
    }

    Usage usage() {
        return usage;
    }

    /** The time at which tables are read inside a view that has an {@code AT}. */
    @Nullable
    Moment moment() {
        return moment;
    }

    <T> T at(@Nullable Moment time, Supplier<T> work) {
        Moment before = moment;
        moment = time;
        try {
            return work.get();
        } finally {
            moment = before;
        }
    }

    Times times() {
        return times;
    }

    Casts casts() {
        return casts;
    }

    Expression bind(int index) {
        if (index < binds.size()) {
            return binds.get(index);
        }
        if (describeOnly) {
            return Expression.NULL;
        }
        throw SnowflakeException.compilation("002049", "42601", "Bind variable ? not set.");
    }

    /** A name for a relation. DuckDB ignores the case of names, so it never sees those that the user chose. */
    String newName() {
        return "r" + ++names;
    }

    /** The value of a constant whole number. */
    long evaluate(Sql constant) {
        return session.connection().queryLong("SELECT CAST(" + constant + " AS BIGINT)");
    }
}
