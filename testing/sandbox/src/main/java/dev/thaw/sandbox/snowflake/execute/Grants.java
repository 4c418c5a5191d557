package dev.thaw.sandbox.snowflake.execute;

import dev.thaw.sandbox.snowflake.SnowflakeException;
import dev.thaw.sandbox.snowflake.catalog.Catalog;
import dev.thaw.sandbox.snowflake.catalog.Securable;
import dev.thaw.sandbox.snowflake.session.Account;
import dev.thaw.sandbox.snowflake.session.Session;
import dev.thaw.sandbox.snowflake.syntax.Definition;
import dev.thaw.sandbox.snowflake.syntax.Definition.Grant;
import dev.thaw.sandbox.snowflake.syntax.Definition.ObjectKind;
import dev.thaw.sandbox.snowflake.syntax.Name;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs {@code GRANT} and {@code REVOKE} on objects, and gives a new object what its future grants promise. */
record Grants(Session session) {
    /** Only its owner may grant on an object. */
    void change(Definition.GrantOn change) {
        Securable object = find(change.kind(), change.name());
        session.privileges().requireOwnership(object);
        for (String privilege : change.privileges()) {
            Grant grant = change.futureKind() == null
                    ? object.grant(privilege, change.role())
                    : object.futureGrant(privilege, change.futureKind(), change.role());
            if (change.granted()) {
                catalog().grant(grant);
            } else {
                catalog().revoke(grant);
            }
        }
    }

    private Securable find(String kind, Name name) {
        if (kind.equals("WAREHOUSE") && Account.WAREHOUSE.name().equals(name)) {
            return Account.WAREHOUSE;
        } else if (kind.endsWith("TABLE")) {
            return Securable.of(session.namespace().table(name));
        }
        return Stream.of(ObjectKind.values())
                .filter(known -> kind.endsWith(known.name()))
                .flatMap(known -> session.namespace().findEntry(known, name).stream())
                .map(Securable::of)
                .findAny()
                .orElseThrow(() -> SnowflakeException.notFound("Object", name));
    }

    /** Fails unless the role may make an object of this kind and name, in the place of one that is there. */
    void requireCreation(String kind, Name name, Optional<Securable> replaced) {
        List<Securable> around = containers(name);
        session.privileges().require("CREATE " + kind, around.isEmpty() ? Account.ITSELF : around.get(0));
        replaced.ifPresent(session.privileges()::requireOwnership);
    }

    /** A schema's future grants for a kind, whoever they are to, hide those of its database. */
    void applyFuture(Securable created) {
        containers(created.name()).stream()
                .map(container -> catalog().grantsOn(container).stream()
                        .filter(grant -> grant.on().equals(Grant.FUTURE + created.kind()))
                        .toList())
                .filter(grants -> !grants.isEmpty())
                .findFirst()
                .orElse(List.of())
                .forEach(grant -> catalog().grant(created.grant(grant.privilege(), grant.role())));
    }

    /** The innermost first. */
    private List<Securable> containers(Name name) {
        return Stream.iterate(name.parent(), container -> !container.parts().isEmpty(), Name::parent)
                .flatMap(
                        container -> catalog()
                                .entry(
                                        container.parts().size() == 2 ? ObjectKind.SCHEMA : ObjectKind.DATABASE,
                                        container)
                                .stream())
                .map(Securable::of)
                .toList();
    }

    private Catalog catalog() {
        return session.account().catalog();
    }
}
