package dev.thaw.sandbox.snowflake.translate;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.Lifetime;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.types.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a view is made of.
 *
 * @param views itself, and those that it reads
 * @param untrackable the first thing in it of which Snowflake cannot list the changes
 */
public record ViewExpansion(
        List<Field> fields,
        List<Table> tables,
        List<Entry> views,
        @Nullable String untrackable) {
    public static ViewExpansion of(Session session, Entry view) {
        Context context = new Context(session, List.of(), true);
        List<Field> fields = new ViewReader(context, view).rows(null).fields();
        return new ViewExpansion(
                fields,
                context.usage().tables(),
                context.usage().views(),
                context.usage().untrackable());
    }

    /** A view as if it were a table with no rows. */
    public static Table tableOrView(Session session, Name name) {
        return view(session, name)
                .map(view -> Table.create(
                        view.name(),
                        Lifetime.PERMANENT,
                        view.owner(),
                        of(session, view).fields.stream()
                                .map(field -> new Column(field.name(), field.name(), field.type(), true, null, null))
                                .toList()))
                .orElseGet(() -> session.namespace().table(name));
    }

    /** The table of that name, or those that the view reads. */
    public static List<Table> tablesUnder(Session session, Name name) {
        return view(session, name)
                .map(view -> of(session, view).tables)
                .orElseGet(() -> List.of(session.namespace().table(name)));
    }

    static Optional<Entry> view(Session session, Name name) {
        return session.namespace().findTable(name).isPresent()
                ? Optional.empty()
                : session.namespace().findEntry(ObjectKind.VIEW, name);
    }

    public void requireTrackable() {
        if (untrackable != null) {
            throw SnowflakeException.compilation(
                    "091912", "42601", "Change tracking is not supported on queries with " + untrackable + ".");
        }
    }
}
