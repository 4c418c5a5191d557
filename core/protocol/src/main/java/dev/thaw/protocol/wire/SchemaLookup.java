package dev.thaw.protocol.wire;

import java.util.Optional;

/** Finds the schemas that records name. */
@FunctionalInterface
public interface SchemaLookup {
    /**
     * The text of a schema. Empty only if the registry itself says that it has none.
     *
     * @param id an {@link Integer}, or a {@link UUID}
     */
    Optional<String> find(Object id);
}
