package dev.thaw.sandbox.snowflake.listing;

import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Column;
import dev.thaw.sandbox.snowflake.catalog.Entry;
import dev.thaw.sandbox.snowflake.catalog.Rule;
import dev.thaw.sandbox.snowflake.catalog.Table;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import dev.thaw.sandbox.snowflake.syntax.Parser;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The result of {@code POLICY_REFERENCES} for a table. */
public final class PolicyReferences {
    private record Reference(
            ObjectKind kind,
            Name name,
            @Nullable String columnId,
            @Nullable Name tag) {}

    private PolicyReferences() {}

    public static Rows of(Session session, Table table) {
        Catalog catalog = session.account().catalog();
        List<Reference> visible = table.policies().stream()
                .flatMap(rule -> reference(catalog, rule).stream())
                .filter(policy -> isVisible(catalog, session.role(), table, policy))
                .toList();
        return Rows.of(visible)
                .text("POLICY_DB", policy -> policy.name().parts().get(0))
                .text("POLICY_SCHEMA", policy -> policy.name().parts().get(1))
                .text("POLICY_NAME", policy -> policy.name().last())
                .text("POLICY_KIND", policy -> policy.kind().name())
                .text("REF_DATABASE_NAME", policy -> table.name().parts().get(0))
                .text("REF_SCHEMA_NAME", policy -> table.name().parts().get(1))
                .text("REF_ENTITY_NAME", policy -> table.name().last())
                .text("REF_ENTITY_DOMAIN", policy -> "TABLE")
                .text(
                        "REF_COLUMN_NAME",
                        policy -> table.columns().stream()
                                .filter(column -> column.id().equals(policy.columnId()))
                                .map(Column::name)
                                .findFirst()
                                .orElse(null))
                .text(
                        "TAG_NAME",
                        policy -> policy.tag() == null ? null : policy.tag().last())
                .text("POLICY_STATUS", policy -> "ACTIVE")
                .build();
    }

    private static Optional<Reference> reference(Catalog catalog, Rule.Policy rule) {
        if (rule.kind() != ObjectKind.TAG) {
            return Optional.of(new Reference(rule.kind(), rule.name(), rule.columnId(), null));
        }
        return catalog.entry(ObjectKind.TAG, rule.name())
                .map(Entry::body)
                .filter(policy -> !policy.isEmpty())
                .map(policy ->
                        new Reference(ObjectKind.MASKING_POLICY, Parser.name(policy), rule.columnId(), rule.name()));
    }

    /** Being able to read a table is not enough to see its policies. */
    private static boolean isVisible(Catalog catalog, String role, Table table, Reference policy) {
        return catalog.holds(role, "APPLY " + policy.kind().name().replace('_', ' '))
                || (table.owner().equals(role)
                        && catalog.entry(policy.kind(), policy.name())
                                .filter(entry -> entry.owner().equals(role))
                                .isPresent());
    }
}
