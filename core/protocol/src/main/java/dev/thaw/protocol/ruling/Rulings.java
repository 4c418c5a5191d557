package dev.thaw.protocol.ruling;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * What the rulings topic says about one table: a fold over its entries. The first ruling that covers a record counts,
 * so an answer never changes once there is one. One thread may apply entries while others ask.
 */
public final class Rulings {
    private final Map<String, Ruled> schemas = new ConcurrentHashMap<>();
    private final Set<Version> refused = ConcurrentHashMap.newKeySet();

    private final ConcurrentNavigableMap<Integer, Positions> judged = new ConcurrentSkipListMap<>();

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
        } else if (ruling instanceof Ruling.Judged range && range.definition() >= latestDefinition()) {
            judged.merge(range.definition(), range.before(), Positions::max);
        } else if (ruling instanceof Ruling.SchemaFound found && ruled(found.id()).schema == null) {
            schemas.put(found.id(), new Ruled(ruled(found.id()).missingBefore, found.schema()));
        } else if (ruling instanceof Ruling.SchemaMissing missing && ruled(missing.id()).schema == null) {
            Positions earlier = requireNonNullElse(ruled(missing.id()).missingBefore, missing.before());
            schemas.put(missing.id(), new Ruled(missing.before().max(earlier), null));
        }
    }

    /** Empty while no ruling covers the record. */
    public Optional<Answer> schemaOf(Version record, String id) {
        Ruled ruled = ruled(id);
        if (ruled.missingBefore != null && ruled.missingBefore.includes(record)) {
            return Optional.of(new Answer.Missing());
        }
        return Optional.ofNullable(ruled.schema).map(Answer.Found::new);
    }

    /** The highest number of a definition that has been ruled under, or -1. */
    public int latestDefinition() {
        return judged.isEmpty() ? -1 : judged.lastKey();
    }

    /** The number of the definition that decides whether a record is a dead letter for good, or -1 if there is none yet. */
    public int judgeOf(Version record) {
        for (Map.Entry<Integer, Positions> range : judged.entrySet()) {
            if (range.getValue().includes(record)) {
                return range.getKey();
            }
        }
        return -1;
    }

    public boolean isRefused(Version record) {
        return !refused.isEmpty() && refused.contains(record);
    }

    private Ruled ruled(String id) {
        return schemas.getOrDefault(id, new Ruled(null, null));
    }
}
