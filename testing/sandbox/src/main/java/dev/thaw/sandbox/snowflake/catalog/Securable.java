package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.syntax.Definition.Grant;
import dev.thaw.sandbox.snowflake.syntax.Name;

/**
 * Something that a role owns, and that privileges are granted on.
 *
 * @param kind as {@code GRANT} spells it
 * @param id stays through a rename or a swap. What replaces the object has another, and so none of its grants
 */
public record Securable(String kind, Name name, String id, String owner) {
    public static Securable of(Table table) {
        String kind = table.refreshed().isPresent()
                ? "DYNAMIC TABLE"
                : table.isStored("EXTERNAL") ? "EXTERNAL TABLE" : table.isStored("ICEBERG") ? "ICEBERG TABLE" : "TABLE";
        return new Securable(kind, table.name(), table.id(), table.owner());
    }

    public static Securable of(Entry entry) {
        String kind = (entry.has("MATERIALIZED") ? "MATERIALIZED " : "")
                + entry.kind().name().replace('_', ' ');
        return new Securable(kind, entry.name(), entry.name() + "@" + entry.createdAt(), entry.owner());
    }

    public Grant grant(String privilege, String role) {
        return new Grant(privilege, kind, name.toString(), role, id);
    }

    /** For a database or a schema: the grant that each new object of a kind in it gets. */
    public Grant futureGrant(String privilege, String ofKind, String role) {
        return new Grant(privilege, Grant.FUTURE + ofKind, name.toString(), role, id);
    }
}
