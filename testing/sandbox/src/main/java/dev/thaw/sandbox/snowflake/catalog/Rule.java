package dev.thaw.sandbox.snowflake.catalog;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import org.jspecify.annotations.Nullable;

/** Something declared about a table. Keys are not enforced. Columns are named by their ids. */
@JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
public sealed interface Rule {
    record KeyColumn(String columnId, boolean primary) implements Rule {}

    record Check(String name, String clause) implements Rule {}

    /** Makes it a dynamic table. */
    record Refreshed(String query, boolean incrementally) implements Rule {}

    /** A policy or a tag. A column or a table has at most one of each kind. */
    record Policy(ObjectKind kind, Name name, @Nullable String columnId) implements Rule {}

    /** Makes it an {@code EXTERNAL}, a {@code HYBRID} or an {@code ICEBERG} table. */
    record Stored(String kind) implements Rule {}
}
