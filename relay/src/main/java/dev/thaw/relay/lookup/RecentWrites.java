package dev.thaw.relay.lookup;

import dev.thaw.model.table.Row;
import dev.thaw.model.version.Positions;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the live log knows and a warehouse does not: each key's last write that the warehouse may not have yet, and the dead letters that no
 * later write has made up for. All is filed by {@link Subjects subject}.
 */
final class RecentWrites {
    private static final int BYTES_AROUND_A_VALUE = 40;

    private final long maxBytes;
    private final Map<String, Write> latest = new LinkedHashMap<>();
    private final Map<String, NavigableSet<Version>> missed = new HashMap<>();
    private Positions heldFrom;
    private long bytes;

    RecentWrites(int partitions, long maxBytes) {
        this.heldFrom = Positions.start(partitions);
        this.maxBytes = maxBytes;
    }

    static long size(@Nullable Row row) {
        return row == null
                ? 4 * BYTES_AROUND_A_VALUE
                : row.characters() + (row.values().size() + 4L) * BYTES_AROUND_A_VALUE;
    }

    /** @param retryOf the dead letter that it repeats, which is its place among the key's writes */
    void written(String subject, Write write, @Nullable Version retryOf) {
        Version place = retryOf == null ? write.version() : retryOf;
        missed.computeIfPresent(subject, (key, letters) -> {
            if (place.partition() == write.version().partition()) {
                letters.headSet(place, true).removeIf(letter -> retryOf != null || !letter.equals(place));
            }
            return letters.isEmpty() ? null : letters;
        });
        Optional.ofNullable(latest.remove(subject)).ifPresent(earlier -> bytes -= size(earlier.row()));
        if (!heldFrom.includes(write.version())) {
            latest.put(subject, write);
            bytes += size(write.row());
        }
        for (Iterator<Write> oldest = latest.values().iterator(); bytes > maxBytes; oldest.remove()) {
            Write dropped = oldest.next();
            bytes -= size(dropped.row());
            int partition = dropped.version().partition();
            heldFrom = heldFrom.with(
                    partition,
                    Math.max(heldFrom.at(partition), dropped.version().position() + 1));
        }
    }

    void missed(String subject, Version letter) {
        Write last = latest.get(subject);
        if (last == null || !last.version().isAfter(letter)) {
            missed.computeIfAbsent(subject, key -> new TreeSet<>()).add(letter);
        }
    }

    /** Drops the writes that the warehouse has. */
    void forget(Positions applied) {
        heldFrom = heldFrom.max(applied);
        latest.values().removeIf(write -> applied.includes(write.version()));
        bytes = latest.values().stream().mapToLong(write -> size(write.row())).sum();
    }

    void keepMissed(Predicate<Version> isUnresolved) {
        missed.values().forEach(letters -> letters.removeIf(isUnresolved.negate()));
        missed.values().removeIf(NavigableSet::isEmpty);
    }

    /** A warehouse that has the log up to here has every write that this lacks. */
    Positions heldFrom() {
        return heldFrom;
    }

    Optional<Write> latest(String subject) {
        return Optional.ofNullable(latest.get(subject));
    }

    NavigableSet<Version> missed(String subject) {
        return missed.getOrDefault(subject, new TreeSet<>());
    }
}
