package dev.thaw.sandbox.snowflake.listing;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.Grant;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Statement;
import java.util.List;

/** The results of {@code SHOW GRANTS} and {@code SHOW FUTURE GRANTS}. Ownership is left out. */
record GrantListings(Session session) {
    Rows show(Statement.Show show) {
        Catalog catalog = session.account().catalog();
        if (!show.subject().equals("FUTURE GRANTS")) {
            List<Grant> grants = show.subject().equals("GRANTS TO ROLE")
                    ? catalog.grantsTo(show.in().last())
                    : catalog.grantsOn(Securable.of(session.namespace().table(show.in())));
            return Rows.of(grants.stream().filter(grant -> !grant.isFuture()).toList())
                    .text("privilege", Grant::privilege)
                    .text("granted_on", Grant::on)
                    .text("name", Grant::name)
                    .text("granted_to", grant -> "ROLE")
                    .text("grantee_name", Grant::role)
                    .build();
        }
        Entry container = session.namespace()
                .findEntry(show.scope().equals("DATABASE") ? ObjectKind.DATABASE : ObjectKind.SCHEMA, show.in())
                .orElseThrow(() -> SnowflakeException.notFound("Object", show.in()));
        return Rows.of(catalog.grantsOn(Securable.of(container)).stream()
                        .filter(Grant::isFuture)
                        .toList())
                .text("privilege", Grant::privilege)
                .text("grant_on", grant -> grant.on().substring(Grant.FUTURE.length()))
                .text("grant_to", grant -> "ROLE")
                .text("grantee_name", Grant::role)
                .build();
    }
}
