package dev.thaw.simulated;

import static java.util.stream.Collectors.toMap;

import dev.thaw.clickhouse.RowBinaryReader;
import dev.thaw.clickhouse.RowBinaryWriter;
import dev.thaw.clickhouse.insert.TargetInserts;
import dev.thaw.clickhouse.insert.WindowTable;
import dev.thaw.clickhouse.parts.Part;
import dev.thaw.clickhouse.parts.TargetParts;
import dev.thaw.clickhouse.rows.TargetRows;
import dev.thaw.clickhouse.schema.DependentViews;
import dev.thaw.core.ThawException;
import dev.thaw.model.scan.Cursor;
import dev.thaw.model.scan.Fingerprint;
import dev.thaw.model.scan.Grouping;
import dev.thaw.model.scan.Slice;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Minutes;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Checkpoint;
import dev.thaw.model.version.StaleRows;
import dev.thaw.model.version.Write;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A ReplacingMergeTree in memory, with a model of its parts. It also counts inserts as a materialized view would. */
public final class SimulatedClickHouse implements TargetRows, TargetInserts {

    /** Whether the sink has had to ask how an insert ended, which may leave it unsure of its own parts. */
    public boolean wasInDoubt;

    /** The definition whose columns the sink inserts. It may be a moment behind the latest. */
    public Table inserted;

    /** Is asked at each insert, also in calm weather. */
    public BooleanSupplier cutsInsertShort = () -> false;

    /** Whether the table has partitions, by time, of which an insert may reach only some. */
    public boolean partitioned = true;

    /** Is run after each statement that has stored rows, as a reader's query could be. */
    public Runnable reader = () -> {};

    /** The scratch tables of large windows, by id. */
    public final Map<String, List<Write>> windows = new HashMap<>();

    /** How many have been moved to the table. */
    public int movedWindows;

    private int createdWindows;
    private final World world;
    private final Map<Identity, List<Write>> versions = new LinkedHashMap<>();
    private final Map<Identity, Integer> inserts = new HashMap<>();
    private final List<Part> parts = new ArrayList<>();
    private int tables;
    private long block;

    public SimulatedClickHouse(World world) {
        this.world = world;
    }

    public void insert(List<Write> writes) {
        for (Write write : writes) {
            versions.computeIfAbsent(write.identity(), identity -> new ArrayList<>())
                    .add(write);
            inserts.merge(write.identity(), 1, Integer::sum);
        }
        if (!writes.isEmpty()) {
            parts.add(part(++block, block, block, writes.size()));
            reader.run();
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

    @Override
    public TargetParts.Listing parts() {
        return new TargetParts.Listing("table " + tables, List.copyOf(parts), block, TargetParts.Numbering.CONSECUTIVE);
    }

    /** Differs after any change to the active parts, as the probe's query does. */
    public String state() {
        return tables + " "
                + parts.stream()
                        .filter(Part::active)
                        .map(part -> part.name() + " " + part.rows())
                        .toList();
    }

    public int inserts(Identity identity) {
        return inserts.getOrDefault(identity, 0);
    }

    public String everyVersion() {
        return versions.toString();
    }

    public Set<Identity> identities() {
        return versions.keySet();
    }

    /** Of equal versions, the one inserted last. */
    public Write latest(Identity identity) {
        return versions.getOrDefault(identity, List.of()).stream()
                .reduce((one, other) -> one.isNewerThan(other) ? one : other)
                .orElse(null);
    }

    public List<Write> latestOfKey(Object key) {
        return identities().stream()
                .filter(identity -> World.key(identity).equals(key))
                .map(this::latest)
                .toList();
    }

    public List<Row> rowsOfKey(Object key) {
        return latestOfKey(key).stream()
                .map(Write::row)
                .filter(Objects::nonNull)
                .toList();
    }

    public Map<Identity, Row> rowsUnderFinal() {
        return identities().stream()
                .map(this::latest)
                .filter(write -> write.row() != null)
                .collect(toMap(Write::identity, Write::row));
    }

    public void merge() {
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
    public void mutate(Identity identity, Row row) {
        Write latest = latest(identity);
        versions.remove(identity);
        if (latest != null && row != null) {
            versions.put(identity, new ArrayList<>(List.of(new Write(identity, row, latest.version()))));
        }
        block++;
        retireParts().forEach(old -> parts.add(part(old.firstBlock(), old.lastBlock(), block, old.rows())));
    }

    /** {@code TRUNCATE} or {@code DROP PARTITION}. Like the server, it also forgets the parts that were merged. */
    public void truncate() {
        versions.clear();
        parts.clear();
    }

    public void exchangeForEmptyTable() {
        truncate();
        tables++;
    }

    private static boolean isCovered(Write write, Checkpoint checkpoint) {
        return !write.version().isAfter(checkpoint.version(write.version().partition()));
    }

    private Stream<Write> underFinal(Minutes minutes) {
        return identities().stream()
                .map(this::latest)
                .filter(write -> write.row() != null && minutes.contains(world.table.minuteOf(write.row())));
    }

    private static <T> List<T> decode(RowBinaryWriter rows, Function<RowBinaryReader, T> row) {
        RowBinaryReader reader =
                new RowBinaryReader(new ByteArrayInputStream(HexFormat.of().parseHex(rows.toHex())));
        return Stream.generate(() -> row.apply(reader)).limit(rows.rows()).toList();
    }

    /** For a writer beside the sink, which may have another definition. */
    public TargetInserts insertsOf(Table table) {
        return new TargetInserts() {
            @Override
            public void insert(RowBinaryWriter rows, String token, Instant deadline) {
                SimulatedClickHouse.this.insert(rows, table);
            }

            @Override
            public Instant now() {
                return world.instant();
            }

            @Override
            public boolean isOver(String token, Instant deadline) {
                return true;
            }

            @Override
            public boolean hasReplicas() {
                return false;
            }

            @Override
            public TargetParts.Listing parts() {
                return SimulatedClickHouse.this.parts();
            }

            @Override
            public Optional<DependentViews> views() {
                return Optional.empty();
            }

            @Override
            public void dropRepeats(List<Part> repeats) {
                SimulatedClickHouse.this.dropRepeats(repeats);
            }

            @Override
            public Optional<WindowTable> createWindowTable() {
                return Optional.empty();
            }

            @Override
            public Optional<WindowTable> findWindowTable(String id) {
                return Optional.empty();
            }
        };
    }

    @Override
    public void insert(RowBinaryWriter rows, String token, Instant deadline) {
        insert(rows, inserted);
    }

    /** An insert that fails may have landed in some of the table's partitions, which are by time. */
    private void insert(RowBinaryWriter rows, Table table) {
        List<Write> writes = decode(rows, in -> changed(in.write(table), world::filled));
        if (world.fails(5) || cutsInsertShort.getAsBoolean()) {

            Map<Object, Boolean> lands = new HashMap<>();
            insert(writes.stream()
                    .filter(write -> lands.computeIfAbsent(
                            partitioned ? write.identity().values().get(0) : "", time -> world.random.nextBoolean()))
                    .toList());
            throw ThawException.unavailable("The insert was cut short.");
        }
        insert(writes);
    }

    @Override
    public Instant now() {
        return world.instant();
    }

    @Override
    public boolean isOver(String token, Instant deadline) {
        wasInDoubt = true;
        return true;
    }

    @Override
    public boolean hasReplicas() {
        return false;
    }

    @Override
    public Optional<DependentViews> views() {
        return Optional.empty();
    }

    @Override
    public void dropRepeats(List<Part> repeats) {
        throw new AssertionError("Only a table with views has an insert repeated.");
    }

    @Override
    public Optional<WindowTable> createWindowTable() {
        String id = "window " + createdWindows++;
        world.call(() -> {
            windows.clear();
            windows.put(id, new ArrayList<>());
        });
        return findWindowTable(id);
    }

    @Override
    public Optional<WindowTable> findWindowTable(String id) {
        return windows.containsKey(id) ? Optional.of(new Window(id)) : Optional.empty();
    }

    private final class Window implements WindowTable {
        private final String id;

        Window(String id) {
            this.id = id;
        }

        private List<Write> writes() {
            if (!windows.containsKey(id)) {
                throw ThawException.misconfigured("The table does not exist.");
            }
            return windows.get(id);
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public void insert(RowBinaryWriter rows) {
            world.call(() -> writes().addAll(decode(rows, in -> in.write(inserted))));
        }

        @Override
        public long rows() {
            return writes().size();
        }

        @Override
        public void moveToTarget() {
            world.call(() -> {
                SimulatedClickHouse.this.insert(writes());
                writes().clear();
                movedWindows++;
            });
            if (cutsInsertShort.getAsBoolean()) {
                throw ThawException.unavailable("The answer was lost.");
            }
        }

        @Override
        public void drop() {
            world.call(() -> windows.remove(id));
        }
    }

    @Override
    public void requireAsDefined() {}

    @Override
    public boolean isEmpty() {
        return versions.isEmpty();
    }

    @Override
    public Cursor<Write> rows(Checkpoint checkpoint, Slice slice) {
        return World.cursor(underFinal(slice.minutes()).filter(write -> isCovered(write, checkpoint)));
    }

    @Override
    public Map<Long, Fingerprint> fingerprints(Checkpoint checkpoint, Slice slice, Grouping grouping) {
        return world.fingerprints(rows(checkpoint, slice).toList().stream().map(Write::row), grouping);
    }

    @Override
    public Map<Long, Long> counts(Minutes minutes) {
        return underFinal(minutes).collect(toMap(write -> world.table.minuteOf(write.row()), write -> 1L, Long::sum));
    }

    @Override
    public SortedMap<Long, Long> estimate(Minutes minutes, Grouping.ByTime grouping) {
        SortedMap<Long, Long> groups = new TreeMap<>();
        counts(minutes)
                .forEach((minute, rows) -> groups.merge(Math.floorDiv(minute, grouping.width()), rows, Long::sum));
        return groups;
    }

    @Override
    public Cursor<Write> writtenAfter(Checkpoint checkpoint) {
        return World.cursor(
                versions.values().stream().flatMap(List::stream).filter(write -> !isCovered(write, checkpoint)));
    }

    @Override
    public Map<Identity, Write> find(Collection<Identity> identities) {
        return identities.stream()
                .distinct()
                .filter(versions::containsKey)
                .collect(toMap(identity -> identity, this::latest));
    }

    @Override
    public Collection<Write> findKeysOf(Collection<Identity> identities) {
        return identities.stream()
                .map(World::key)
                .distinct()
                .flatMap(key -> latestOfKey(key).stream())
                .toList();
    }

    /** {@code ALTER TABLE}, which changes every stored row alike. */
    public void alter(UnaryOperator<Row> change) {
        versions.values().forEach(all -> all.replaceAll(write -> changed(write, change)));
    }

    private static Write changed(Write write, UnaryOperator<Row> change) {
        return write.row() == null ? write : new Write(write.identity(), change.apply(write.row()), write.version());
    }

    @Override
    public void movedKeys(RowBinaryWriter among, Consumer<List<StaleRows.Latest>> visitor) {
        List<Object> keys = among == null
                ? identities().stream().map(World::key).toList()
                : decode(
                        among, reader -> reader.values(world.table.keyColumns()).get(0));
        keys.stream()
                .distinct()
                .map(key -> latestOfKey(key).stream()
                        .map(write -> new StaleRows.Latest(write.identity(), write.version(), write.row() == null))
                        .toList())
                .filter(ofKey -> ofKey.size() > 1)
                .toList()
                .forEach(visitor);
    }
}
