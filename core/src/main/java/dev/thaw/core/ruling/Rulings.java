package dev.thaw.core.ruling;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Version;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the rulings topic says about one table: a fold over its entries. The first ruling that covers a record counts,
 * so an answer never changes once there is one. One thread may apply entries while others ask.
 */
public final class Rulings {
    private final Map<String, Ruled> schemas = new ConcurrentHashMap<>();
    private final Set<Version> refused = ConcurrentHashMap.newKeySet();

    /** What a record's schema is. */
    public sealed interface Answer {
        record Found(String schema) implements Answer {}

        record Missing() implements Answer {}
    }

    private record Ruled(
            @Nullable Positions missingBefore, @Nullable String schema) {}

    public void apply(Ruling ruling) {
        if (ruling instanceof Ruling.Refused refusal) {
            refused.add(refusal.record());
        } else if (ruling instanceof Ruling.SchemaFound found) {
            schemas.merge(
                    found.id(),
                    new Ruled(null, found.schema()),
                    (old, next) -> old.schema == null ? new Ruled(old.missingBefore, next.schema) : old);
        } else if (ruling instanceof Ruling.SchemaMissing missing) {
            schemas.merge(
                    missing.id(),
                    new Ruled(missing.before(), null),
                    (old, next) -> old.schema == null
                            ? new Ruled(missing.before().max(requireNonNull(old.missingBefore)), null)
                            : old);
        }
    }

    /** Empty while no ruling covers the record. */
    public Optional<Answer> schemaOf(Version record, String id) {
        Ruled ruled = schemas.getOrDefault(id, new Ruled(null, null));
        if (ruled.missingBefore != null && record.position() < ruled.missingBefore.at(record.partition())) {
            return Optional.of(new Answer.Missing());
        }
        return Optional.ofNullable(ruled.schema).map(Answer.Found::new);
    }

    public boolean isRefused(Version record) {
        return !refused.isEmpty() && refused.contains(record);
    }
}
