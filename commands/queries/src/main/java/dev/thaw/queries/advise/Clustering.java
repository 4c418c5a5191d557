package dev.thaw.queries.advise;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.json.Json;
import dev.thaw.model.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code SYSTEM$CLUSTERING_INFORMATION} says. Not every kind of clustering has all the figures. */
public record Clustering(
        String keys,
        long partitions,
        @Nullable Double overlaps,
        @Nullable Double depth,
        @Nullable Bucket worst) {

    /** The micro-partitions of about this depth. */
    public record Bucket(long depth, long partitions) {}

    static Optional<Clustering> parse(String json) {
        JsonNode root;
        try {
            root = Json.MAPPER.readTree(json);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
        Bucket worst = root.path("partition_depth_histogram").properties().stream()
                .filter(bucket -> bucket.getKey().matches("\\d{1,18}")
                        && bucket.getValue().asLong() > 0)
                .map(bucket -> new Bucket(
                        Long.parseLong(bucket.getKey()), bucket.getValue().asLong()))
                .max(Comparator.comparingLong(Bucket::depth))
                .orElse(null);
        return Optional.ofNullable(root.get("total_partition_count"))
                .map(count -> new Clustering(
                        root.path("cluster_by_keys").asText(),
                        count.asLong(),
                        number(root.path("average_overlaps")),
                        number(root.path("average_depth")),
                        worst));
    }

    private static @Nullable Double number(JsonNode node) {
        return node.isNumber() ? node.asDouble() : null;
    }

    List<String> explanation() {
        List<String> lines =
                new ArrayList<>(List.of(Formats.count(partitions, "micro-partition") + ", measured by " + keys + "."));
        if (overlaps != null) {
            lines.add(String.format(Locale.ROOT, "Each overlaps %,.1f others on average. The best is 0.", overlaps));
        }
        if (depth != null) {
            lines.add(String.format(
                    Locale.ROOT,
                    "The depth is %,.1f: a search for one value reads about so many. The best is 1.",
                    depth));
        }
        if (worst != null) {
            lines.add("The worst bucket has " + Formats.number(worst.partitions) + " of them, at a depth of up to "
                    + Formats.number(worst.depth) + ".");
        }
        return lines;
    }
}
