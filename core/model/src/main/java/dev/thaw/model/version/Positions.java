package dev.thaw.model.version;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A place in a table's live log: for each partition, the position of the next record.
 *
 * <p>A position in {@code dual} is its offset. One in {@code main} is its offset plus {@link #MAIN}, so that all of
 * {@code main} sorts after all of {@code dual}.
 */
public record Positions(@JsonValue List<Long> values) {
    public static final long MAIN = 1L << 52;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Positions {
        values = List.copyOf(values);
    }

    public static Positions start(int partitions) {
        return new Positions(Collections.nCopies(partitions, 0L));
    }

    public static Positions of(long... values) {
        return new Positions(Arrays.stream(values).boxed().toList());
    }

    /** A mirrored table has no live log, and stands at 0 for ever. */
    public long at(int partition) {
        return values.isEmpty() ? 0 : values.get(partition);
    }

    public Positions with(int partition, long position) {
        List<Long> changed = new ArrayList<>(values);
        changed.set(partition, position);
        return new Positions(changed);
    }

    public boolean reached(Positions other) {
        return partitions().allMatch(partition -> at(partition) >= other.at(partition));
    }

    /** Whether a write lies before this place. */
    public boolean includes(Version version) {
        return version.position() < at(version.partition());
    }

    public Positions max(Positions other) {
        return of(partitions()
                .mapToLong(partition -> Math.max(at(partition), other.at(partition)))
                .toArray());
    }

    public Positions min(Positions other) {
        return of(partitions()
                .mapToLong(partition -> Math.min(at(partition), other.at(partition)))
                .toArray());
    }

    /** About how many records lie between an earlier place and this one. What lay before a seal is not known. */
    public long since(Positions earlier) {
        return partitions()
                .mapToLong(partition -> {
                    long from = earlier.at(partition);
                    return Math.max(0, at(partition) - (at(partition) >= MAIN ? Math.max(from, MAIN) : from));
                })
                .sum();
    }

    private IntStream partitions() {
        return IntStream.range(0, values.size());
    }
}
