package dev.thaw.sandbox.snowflake.session;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What a session's role may do. It may do all with what it owns, and has what was granted to it or to a role under it. */
public final class Privileges {
    private final Catalog catalog;
    private volatile String role = Account.DEFAULT_ROLE;

    Privileges(Catalog catalog) {
        this.catalog = catalog;
    }

    void useRole(String name) {
        role = name;
    }

    /** A view or a dynamic table reads its tables with its owner's rights. */
    public <T> T asRole(String owner, Supplier<T> work) {
        String caller = role;
        role = owner;
        try {
            return work.get();
        } finally {
            role = caller;
        }
    }

    /** An object on which the role has no privilege seems not to exist. */
    public boolean sees(Securable object) {
        return holds(object, privilege -> true);
    }

    public boolean has(String privilege, Securable object) {
        return holds(object, privilege::equals);
    }

    public void require(String privilege, Securable object) {
        if (!has(privilege, object)) {
            throw new SnowflakeException(
                    "003001",
                    "42501",
                    "SQL access control error:\nInsufficient privileges to operate on %s '%s'"
                            .formatted(
                                    object.kind().toLowerCase(Locale.ROOT),
                                    object.name().last()));
        }
    }

    public void requireOwnership(Securable object) {
        require("OWNERSHIP", object);
    }

    private boolean holds(Securable object, Predicate<String> privilege) {
        if (object.owner().equals(role)) {
            return true;
        }
        Set<String> roles = catalog.rolesUnder(role);
        return roles.contains(object.owner())
                || catalog.grantsOn(object).stream()
                        .anyMatch(grant ->
                                !grant.isFuture() && roles.contains(grant.role()) && privilege.test(grant.privilege()));
    }
}
