package dev.thaw.sandbox.snowflake.catalog;

import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;

/** A database, schema, view or policy. Only a view has a body, its query. */
public record Entry(ObjectKind kind, Name name, String owner, long createdAt, String body) {}
