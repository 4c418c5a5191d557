package dev.thaw.bridge;

import static java.util.stream.Collectors.toMap;

import dev.thaw.core.log.Write;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A ReplacingMergeTree in memory, which also counts inserts as a materialized view would. */
final class SimulatedClickHouse {
    private final Map<Identity, List<Write>> versions = new LinkedHashMap<>();
    private final Map<Identity, Integer> inserts = new HashMap<>();

    void insert(Write write) {
        versions.computeIfAbsent(write.identity(), identity -> new ArrayList<>())
                .add(write);
        inserts.merge(write.identity(), 1, Integer::sum);
    }

    int inserts(Identity identity) {
        return inserts.getOrDefault(identity, 0);
    }

    Set<Identity> identities() {
        return versions.keySet();
    }

    /** Of equal versions, the one inserted last. */
    Write latest(Identity identity) {
        return versions.getOrDefault(identity, List.of()).stream()
                .reduce((one, other) -> one.isNewerThan(other) ? one : other)
                .orElse(null);
    }

    Map<Identity, Row> rowsUnderFinal() {
        return identities().stream()
                .map(this::latest)
                .filter(write -> write != null && write.row() != null)
                .collect(toMap(Write::identity, Write::row));
    }

    void merge() {
        versions.replaceAll((identity, all) ->
                new ArrayList<>(Stream.ofNullable(latest(identity)).toList()));
    }

    /** Changes the latest version in place, or removes it. */
    void damage(Identity identity, Row row) {
        Write latest = latest(identity);
        if (latest != null) {
            versions.get(identity).removeIf(latest::equals);
            if (row != null) {
                versions.get(identity).add(new Write(identity, row, latest.version()));
            }
        }
    }
}
