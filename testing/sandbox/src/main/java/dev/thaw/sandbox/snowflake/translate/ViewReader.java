package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.syntax.Source.Moment;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a view as it is, as its tables were, or as it changed. */
record ViewReader(Context context, Entry view) {
    Relation rows(@Nullable Moment at) {
        context.session().privileges().require("SELECT", Securable.of(view));
        context.usage().read(view);
        Moment moment = at == null ? context.moment() : at;
        if (moment != null && view.has("MATERIALIZED")) {
            throw SnowflakeException.compilation(
                    "002274", "0A000", "Time travel is not supported on materialized views.");
        }
        return context.at(
                moment,
                () -> context.session()
                        .namespace()
                        .within(
                                view.name().parent(),
                                () -> asOwner(() -> new QueryTranslator(context)
                                        .translate(Parser.query(view.body()), Scope.empty()))));
    }

    private <T> T asOwner(Supplier<T> work) {
        return context.session().privileges().asRole(view.owner(), work);
    }

    /** It pairs no deletion with an insertion, and gives no row an id. */
    Relation changes(Moment at, @Nullable Moment end) {
        ViewExpansion expansion = ViewExpansion.of(context.session(), view);
        expansion.requireTrackable();
        String since = view.options().get(Entry.TRACKED_SINCE);
        if (since == null || TableReader.millis(context, at) < Long.parseLong(since)) {
            throw TableReader.untracked(view.name());
        }
        expansion.tables().forEach(table -> asOwner(() -> new TableReader(context, table).changes(at, end)));
        Relation before = rows(at);
        Relation after = rows(end);
        String sql = """
                SELECT *, 'INSERT', false, '' FROM ((%2$s) EXCEPT ALL (%1$s))
                UNION ALL SELECT *, 'DELETE', false, '' FROM ((%1$s) EXCEPT ALL (%2$s))""".formatted(before.sql(), after.sql());
        return new Relation(
                sql,
                Stream.concat(after.fields().stream(), TableReader.METADATA.stream())
                        .toList());
    }
}
