package dev.thaw.snowflake;

import dev.thaw.model.table.Identifiers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds out what a role may do on the account, itself or through the roles that were granted to it. */
public record AccountPrivileges(Snowflake session) {
    private record Grant(String privilege, String on, String name) {}

    public boolean holdsAll(String role, List<String> privileges) {
        Set<String> missing = new HashSet<>(privileges);
        Set<String> seen = new HashSet<>(Set.of(Identifiers.quote(role)));
        Deque<String> waiting = new ArrayDeque<>(seen);
        while (!missing.isEmpty() && !waiting.isEmpty()) {
            for (Grant grant : grantsTo(waiting.remove())) {
                if (grant.on.equals("ACCOUNT")) {
                    missing.remove(grant.privilege);
                } else if (grant.on.equals("ROLE") && grant.privilege.equals("USAGE") && seen.add(quoted(grant.name))) {
                    waiting.add(quoted(grant.name));
                }
            }
        }
        return missing.isEmpty();
    }

    /** A role whose grants are not shown counts as having none. */
    private List<Grant> grantsTo(String quotedRole) {
        try {
            return session.list(
                    "SHOW GRANTS TO ROLE " + quotedRole,
                    row -> new Grant(row.getString("privilege"), row.getString("granted_on"), row.getString("name")));
        } catch (SnowflakeException e) {
            e.rethrowIfUnavailable();
            return List.of();
        }
    }

    /** SHOW prints a name in quotes only if it needs them. */
    private static String quoted(String shown) {
        return shown.matches("\"([^\"]|\"\")+\"") ? shown : Identifiers.quote(shown);
    }
}
