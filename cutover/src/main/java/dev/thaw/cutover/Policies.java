package dev.thaw.cutover;

import dev.thaw.core.ThawException;
import dev.thaw.core.config.TableConfig;
import dev.thaw.core.state.PolicyAudit.Policy;
import dev.thaw.warehouse.snowflake.Catalog;

/** Refuses a table on which the session's role finds a policy that is not exempt. */
final class Policies {
    private Policies() {}

    static void requireNone(Catalog catalog, TableConfig config) {
        for (Policy policy : catalog.policies()) {
            if (!policy.isExempt(config)) {
                throw ThawException.refused(config.source() + ": " + policy.problem());
            }
        }
    }
}
