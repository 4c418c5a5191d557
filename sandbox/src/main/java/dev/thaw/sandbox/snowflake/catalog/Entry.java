package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;

/** A database, schema, view, policy or tag. The body is the query of a view, or the masking policy of a tag. */
public record Entry(ObjectKind kind, Name name, String owner, long createdAt, String body) {}
