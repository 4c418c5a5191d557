package dev.thaw.clickhouse.parts;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's parts at one time. Comparing it with a later listing shows whether anyone but the sink has changed the
 * table, and reads no row. Where the parts in between are no longer listed, that counts as a change.
 *
 * @param parts those that no other part has replaced
 * @param sinkRows how many rows the sink had inserted by then
 */
public record PartInventory(String table, List<Part> parts, long sinkRows) {
    private static final String NOT_INSERTED = "The target's new parts are not those that Thaw inserted.";
    private static final String MUTATED = "A mutation has changed the target.";
    private static final String GONE = "Parts of the target are gone.";

    public static PartInventory of(TargetParts.Listing listing, long sinkRows) {
        Blocks active = new Blocks(listing.parts().stream().filter(Part::active));
        return new PartInventory(
                listing.table(),
                listing.parts().stream()
                        .filter(part -> part.active() || !active.covers(part))
                        .toList(),
                sinkRows);
    }

    /**
     * Says what happened, unless the sink's own inserts and the server's merges explain the listing. They do if the new
     * parts hold as many rows as the sink has inserted since, every part that had rows lives on in an active part that
     * no mutation or TTL has touched, and no active part comes from anywhere else.
     */
    public Optional<String> changeIn(TargetParts.Listing listing, long laterSinkRows) {
        if (!listing.table().equals(table)) {
            return Optional.of("The target was dropped, or another table has taken its name.");
        }
        List<Part> inserted = insertedIn(listing);
        if (inserted.stream().mapToLong(Part::rows).sum() != laterSinkRows - sinkRows) {
            return Optional.of(NOT_INSERTED);
        } else if (inserted.stream().anyMatch(Part::wasMutated)) {
            // Its original is no longer listed, and an update leaves the count of rows as it was.
            return Optional.of(MUTATED);
        }
        List<Part> sources = Stream.concat(parts.stream().filter(Part::active), inserted.stream())
                .toList();
        Blocks active = new Blocks(listing.parts().stream().filter(part -> part.active() && part.rows() > 0));
        Set<Edge> edges = listing.parts().stream().flatMap(Edge::of).collect(Collectors.toSet());
        Set<String> names = listing.parts().stream().map(Part::name).collect(Collectors.toSet());
        Set<List<Edge>> spans =
                listing.parts().stream().map(part -> Edge.of(part).toList()).collect(Collectors.toSet());
        Set<String> expired = listing.parts().stream()
                .filter(part -> part.expiring() && !part.active())
                .map(Part::name)
                .collect(Collectors.toSet());
        for (Part source : sources) {
            Optional<Part> now = active.holding(source, source.firstBlock());
            // A part that was merged stays listed, and one that was dropped does not.
            if (now.isEmpty()
                    || active.holding(source, source.lastBlock()).isEmpty()
                    || !Edge.of(source).allMatch(edges::contains)) {
                if (source.rows() > 0) {
                    return Optional.of(GONE);
                }
            } else if (now.get().dataVersion() > source.dataVersion()) {
                return Optional.of(MUTATED);
            } else if (!names.contains(source.name())
                    && spans.contains(Edge.of(source).toList())) {
                // It was rewritten by itself, as a TTL does, and can no longer tell why.
                return Optional.of(GONE);
            } else if (expired.contains(source.name())) {
                return Optional.of("A TTL may have removed data from the target.");
            }
        }
        Blocks known = new Blocks(sources.stream());
        boolean foreign = listing.parts().stream().anyMatch(part -> part.active() && !known.covers(part));
        if (foreign) {
            return Optional.of("The target has parts that Thaw did not insert.");
        }
        // Someone may have dropped what the sink inserted, and put in as many rows.
        boolean gap = listing.numbering() == TargetParts.Numbering.CONSECUTIVE
                && numbersUsed(listing.parts()) - numbersUsed(parts) > inserted.size();
        return gap ? Optional.of(NOT_INSERTED) : Optional.empty();
    }

    private static long numbersUsed(List<Part> parts) {
        return parts.stream()
                .collect(Collectors.toMap(
                        Part::shard, part -> Math.max(part.lastBlock(), part.dataVersion()), Math::max))
                .values()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** The parts that inserts have made since, each in the earliest form that is still listed. */
    public List<Part> insertedIn(TargetParts.Listing listing) {
        Blocks before = new Blocks(parts.stream());
        Set<Edge> seen = new HashSet<>();
        return listing.parts().stream()
                .filter(part -> part.firstBlock() == part.lastBlock() && !before.covers(part))
                .filter(part -> seen.add(Edge.first(part)))
                .toList();
    }

    /** Where a part begins or ends. A replica that is behind with its merges still has parts with the same edges. */
    private record Edge(String partition, long block, boolean isFirst) {

        static Edge first(Part part) {
            return new Edge(part.partition(), part.firstBlock(), true);
        }

        static Stream<Edge> of(Part part) {
            return Stream.of(first(part), new Edge(part.partition(), part.lastBlock(), false));
        }
    }

    /** Finds a part by one of its blocks. */
    private static final class Blocks {
        private final Map<String, NavigableMap<Long, Part>> byPartition = new HashMap<>();

        Blocks(Stream<Part> parts) {
            parts.forEach(part -> byPartition
                    .computeIfAbsent(part.partition(), key -> new TreeMap<>())
                    .put(part.firstBlock(), part));
        }

        boolean covers(Part part) {
            return holding(part, part.firstBlock()).isPresent();
        }

        Optional<Part> holding(Part neighbour, long block) {
            return Optional.ofNullable(byPartition.get(neighbour.partition()))
                    .map(parts -> parts.floorEntry(block))
                    .map(Map.Entry::getValue)
                    .filter(part -> block <= part.lastBlock());
        }
    }
}
