package dev.thaw.model.version;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whether a dead letter's record may go to the end of the live log, where it outranks every write to its key so far. */
public final class RetryOrder {
    private final Map<String, Version> latest = new HashMap<>();
    private final Set<Version> repeated = new HashSet<>();

    public enum Verdict {
        SEND,
        /** An earlier retry sent it, and stopped before it could say so. */
        SENT,
        OVERTAKEN
    }

    /**
     * Notes a write to a key.
     *
     * @param retryOf the version of the record that it repeats. A retry is as old as that, though it is later in the log
     */
    public void written(String key, Version version, @Nullable Version retryOf) {
        if (retryOf != null) {
            repeated.add(retryOf);
        }
        Version rank = retryOf != null && retryOf.partition() == version.partition() ? retryOf : version;
        latest.merge(key, rank, (one, other) -> one.isAfter(other) ? one : other);
    }

    /** A record that was in another partition than its key has no order among the key's writes, so any of them may be later. */
    public Verdict verdict(String key, Version record) {
        Version other = latest.get(key);
        if (repeated.contains(record)) {
            return Verdict.SENT;
        }
        return other != null && (other.partition() != record.partition() || other.isAfter(record))
                ? Verdict.OVERTAKEN
                : Verdict.SEND;
    }
}
