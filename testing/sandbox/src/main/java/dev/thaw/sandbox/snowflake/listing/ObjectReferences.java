package dev.thaw.sandbox.snowflake.listing;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.util.List;
import java.util.stream.Stream;

/** The result of {@code GET_OBJECT_REFERENCES}. */
public final class ObjectReferences {
    private record Reference(Name name, String type) {}

    private ObjectReferences() {}

    /** @param views the one that is asked about, and then those that it reads */
    public static Rows of(String role, List<Entry> views, List<Table> tables) {
        for (Entry view : views) {
            if (view.isHiddenFrom(role) || view.has("MATERIALIZED")) {
                throw new SnowflakeException(
                        "003001",
                        "42501",
                        "Insufficient privileges to operate on view '"
                                + view.name().last() + "'");
            }
        }
        Name asked = views.get(0).name();
        return Rows.of(Stream.concat(
                                tables.stream().map(table -> new Reference(table.name(), "TABLE")),
                                views.stream().skip(1).map(view -> new Reference(view.name(), "VIEW")))
                        .toList())
                .text("DATABASE_NAME", reference -> asked.parts().get(0))
                .text("SCHEMA_NAME", reference -> asked.parts().get(1))
                .text("OBJECT_NAME", reference -> asked.last())
                .text(
                        "REFERENCED_DATABASE_NAME",
                        reference -> reference.name.parts().get(0))
                .text(
                        "REFERENCED_SCHEMA_NAME",
                        reference -> reference.name.parts().get(1))
                .text("REFERENCED_OBJECT_NAME", reference -> reference.name.last())
                .text("REFERENCED_OBJECT_TYPE", Reference::type)
                .build();
    }
}
