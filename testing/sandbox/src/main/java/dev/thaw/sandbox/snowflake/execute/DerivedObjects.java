package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import dev.thaw.sandbox.snowflake.translate.Translator;
import dev.thaw.sandbox.snowflake.translate.ViewExpansion;
import java.util.List;

/** Keeps up what is made from other tables: dynamic tables, and the change tracking under views and streams. */
record DerivedObjects(Session session) {
    /** Only a statement does this, and never the target lag. */
    void refresh(Table table) {
        Rule.Refreshed rule =
                table.refreshed().orElseThrow(() -> SnowflakeException.notFound("Dynamic table", table.name()));
        Translator translator = new Translator(session, List.of(), false);
        String rows = session.namespace()
                .within(
                        table.name().parent(),
                        () -> translator.insert(table, List.of(), translator.query(Parser.query(rule.query()))));
        session.begin();
        try {
            Writes writes = new Writes(session, List.of());
            writes.change((Statement.Change)
                    Parser.statement("DELETE FROM " + table.name()).statement());
            writes.add(table, rows);
            session.commit();
        } finally {
            session.rollBack();
        }
    }

    /** Returns the view with its changes tracked, and tracks those of its tables too. */
    Entry track(Entry view) {
        ViewExpansion expansion = ViewExpansion.of(session, view);
        expansion.requireTrackable();
        expansion.tables().stream().map(Table::name).forEach(this::trackTable);
        return view.has(Entry.TRACKED_SINCE)
                ? view
                : view.with(
                        Entry.TRACKED_SINCE,
                        Long.toString(session.account().transactions().tick()));
    }

    /** Returns its full name. */
    Name trackTable(Name name) {
        Table table = session.namespace().table(name);
        if (table.options().trackedSince() == null) {
            session.privileges().requireOwnership(Securable.of(table));
            long now = session.account().transactions().tick();
            session.account()
                    .catalog()
                    .put(table.withOptions(table.options().with("CHANGE_TRACKING", "TRUE", now))
                            .withAlterationTime(now));
        }
        return table.name();
    }
}
