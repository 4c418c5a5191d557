package dev.thaw.sandbox.registry;

import java.util.List;
import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/** The rules by which Confluent's registry takes or refuses a subject's next schema. */
enum Compatibility {
    NONE,
    BACKWARD,
    BACKWARD_TRANSITIVE,
    FORWARD,
    FORWARD_TRANSITIVE,
    FULL,
    FULL_TRANSITIVE;

    static final Compatibility DEFAULT = BACKWARD;

    static Compatibility parse(String name) {
        try {
            return valueOf(name.toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException e) {
            throw new RegistryException(42203, "Invalid compatibility level");
        }
    }

    /** @param earlier the subject's schemas, oldest first */
    void require(Schema next, List<Schema> earlier) {
        int from = name().endsWith("TRANSITIVE") ? 0 : Math.max(0, earlier.size() - 1);
        for (Schema old : earlier.subList(from, earlier.size())) {
            if ((name().matches("(BACKWARD|FULL).*") && !reads(next, old))
                    || (name().matches("(FORWARD|FULL).*") && !reads(old, next))) {
                throw new RegistryException(409, "Schema being registered is incompatible with an earlier schema");
            }
        }
    }

    private static boolean reads(Schema reader, Schema writer) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                        .getType()
                == SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE;
    }
}
