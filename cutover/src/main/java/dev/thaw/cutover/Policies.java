package dev.thaw.cutover;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.TableConfig;
import dev.thaw.warehouse.snowflake.Catalog;
import java.util.List;

/** A masking or row access policy makes both warehouses agree on wrong data, and no comparison can tell. */
final class Policies {
    private Policies() {}

    static List<Catalog.Policy> unexempted(Catalog catalog, TableConfig config) {
        return catalog.policies().stream()
                .filter(policy -> policy.kind().matches("MASKING_POLICY|ROW_ACCESS_POLICY"))
                .filter(policy -> config.exemptPolicies().stream().noneMatch(policy.name()::equalsIgnoreCase))
                .toList();
    }

    static String problem(Catalog.Policy policy) {
        return "The policy " + policy.name()
                + " may hide data from Thaw's role, and both sides would then agree on wrong data."
                + " Detach it, or exempt the role in it and list it under `exemptPolicies`.";
    }

    static void requireNone(Catalog catalog, TableConfig config) {
        List<Catalog.Policy> policies = unexempted(catalog, config);
        if (!policies.isEmpty()) {
            throw ThawException.refused(config.source() + ": " + problem(policies.get(0)));
        }
    }
}
