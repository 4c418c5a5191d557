package dev.thaw.bridge;

import static java.util.stream.Collectors.toMap;

import dev.thaw.core.log.StaleRows;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Row;
import dev.thaw.warehouse.clickhouse.Part;
import dev.thaw.warehouse.clickhouse.TargetParts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A ReplacingMergeTree in memory, with a model of its parts. It also counts inserts as a materialized view would. */
final class SimulatedClickHouse {
    private final Map<Identity, List<Write>> versions = new LinkedHashMap<>();
    private final Map<Identity, Integer> inserts = new HashMap<>();
    private final List<Part> parts = new ArrayList<>();
    private int tables;
    private long block;

    void insert(List<Write> writes) {
        for (Write write : writes) {
            versions.computeIfAbsent(write.identity(), identity -> new ArrayList<>())
                    .add(write);
            inserts.merge(write.identity(), 1, Integer::sum);
        }
        if (!writes.isEmpty()) {
            parts.add(part(++block, block, block, writes.size()));
        }
    }

    private Part part(long first, long last, long dataVersion, long rows) {
        return new Part(first + "_" + last + "_" + dataVersion, "all", first, last, dataVersion, rows, true, false);
    }

    private List<Part> retireParts() {
        List<Part> active = parts.stream().filter(Part::active).toList();
        parts.replaceAll(old -> new Part(
                old.name(), "all", old.firstBlock(), old.lastBlock(), old.dataVersion(), old.rows(), false, false));
        return active;
    }

    TargetParts.Listing listing() {
        return new TargetParts.Listing("table " + tables, List.copyOf(parts), block);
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

    List<Write> latestOfKey(Object key) {
        return identities().stream()
                .filter(identity -> Simulation.key(identity).equals(key))
                .map(this::latest)
                .toList();
    }

    List<Write> tombstonesFor(Object key) {
        return StaleRows.tombstones(latestOfKey(key).stream()
                .map(write -> new StaleRows.Latest(write.identity(), write.version(), write.row() == null))
                .toList());
    }

    List<Row> rowsOfKey(Object key) {
        return latestOfKey(key).stream()
                .map(Write::row)
                .filter(Objects::nonNull)
                .toList();
    }

    Map<Identity, Row> rowsUnderFinal() {
        return identities().stream()
                .map(this::latest)
                .filter(write -> write.row() != null)
                .collect(toMap(Write::identity, Write::row));
    }

    void merge() {
        versions.replaceAll((identity, all) -> new ArrayList<>(List.of(latest(identity))));
        List<Part> sources = retireParts();
        if (!sources.isEmpty()) {
            Part first = sources.get(0);
            long mutation = sources.stream()
                    .filter(part -> part.dataVersion() > part.firstBlock())
                    .mapToLong(Part::dataVersion)
                    .max()
                    .orElse(0);
            parts.add(part(
                    first.firstBlock(),
                    sources.get(sources.size() - 1).lastBlock(),
                    Math.max(first.firstBlock(), mutation),
                    Math.max(1, versions.size())));
        }
    }

    /** {@code ALTER … UPDATE} of the latest version, or {@code DELETE} of all if the row is null. */
    void mutate(Identity identity, Row row) {
        Write latest = latest(identity);
        versions.remove(identity);
        if (latest != null && row != null) {
            versions.put(identity, new ArrayList<>(List.of(new Write(identity, row, latest.version()))));
        }
        block++;
        retireParts().forEach(old -> parts.add(part(old.firstBlock(), old.lastBlock(), block, old.rows())));
    }

    /** {@code TRUNCATE} or {@code DROP PARTITION}. Like the server, it also forgets the parts that were merged. */
    void truncate() {
        versions.clear();
        parts.clear();
    }

    void exchangeForEmptyTable() {
        truncate();
        tables++;
    }
}
