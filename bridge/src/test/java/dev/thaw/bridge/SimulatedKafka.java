package dev.thaw.bridge;

import dev.thaw.core.control.TableControl;
import dev.thaw.core.log.Change;
import dev.thaw.core.log.Positions;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.ruling.Ruling;
import dev.thaw.core.ruling.Rulings;
import dev.thaw.core.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongPredicate;

/** A table's two live topics, its forwarder and the rulings on its records, in memory. */
final class SimulatedKafka {
    static final int PARTITIONS = 2;

    /** A change, or the marker of the cutover with this revision. */
    record Entry(Change change, long marks, String schema, Version retryOf) {
        static Entry of(Change change, String schema) {
            return new Entry(change, -1, schema, null);
        }
    }

    record Placed(Version version, Entry entry) {}

    private final Table table;
    private final Random random;
    private final Rulings rulings = new Rulings();
    private final List<List<Entry>> dual = List.of(new ArrayList<>(), new ArrayList<>());
    private final List<List<Entry>> main = List.of(new ArrayList<>(), new ArrayList<>());
    private Positions forwardedTo;
    private long marked = -1;

    SimulatedKafka(Table table, Random random) {
        this.table = table;
        this.random = random;
    }

    void send(int partition, Entry entry, boolean toMain) {
        (toMain ? main : dual).get(partition).add(entry);
    }

    boolean isSealed() {
        return forwardedTo != null;
    }

    /** One transaction of the forwarder. */
    void forward(TableControl control, int partition) {
        if (control.lastCutover() > marked) {
            marked = control.lastCutover();
            dual.forEach(entries -> entries.add(new Entry(null, marked, null, null)));
            forwardedTo = forwardedTo == null ? dualEnd() : forwardedTo;
        } else if (forwardedTo != null
                && forwardedTo.at(partition) < dual.get(partition).size()) {
            main.get(partition).add(dual.get(partition).get((int) forwardedTo.at(partition)));
            forwardedTo = forwardedTo.with(partition, forwardedTo.at(partition) + 1);
        }
    }

    boolean isAllForwarded() {
        return forwardedTo != null && forwardedTo.reached(dualEnd());
    }

    boolean isSettled(TableControl control) {
        return control.lastCutover() == marked && (marked < 0 || isAllForwarded());
    }

    private Positions dualEnd() {
        return Positions.of(dual.get(0).size(), dual.get(1).size());
    }

    /** The place after one more record of a partition, or the same place at its end or at a marker that stops the reader. */
    Positions next(Positions from, int partition, LongPredicate stopAt) {
        long position = from.at(partition);
        Entry entry = at(partition, position);
        if (entry == null || (entry.change == null && stopAt.test(entry.marks))) {
            return from;
        }
        return from.with(partition, entry.change == null && position < Positions.MAIN ? Positions.MAIN : position + 1);
    }

    Positions end() {
        Positions end = Positions.start(PARTITIONS);
        for (Positions before = null; !end.equals(before); ) {
            before = end;
            end = next(next(end, 0, revision -> false), 1, revision -> false);
        }
        return end;
    }

    List<Placed> records(Positions from, Positions to) {
        List<Placed> records = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            for (Positions at = from;
                    at.at(partition) < to.at(partition);
                    at = next(at, partition, revision -> false)) {
                Entry entry = at(partition, at.at(partition));
                if (entry.change != null) {
                    records.add(new Placed(Version.live(partition, at.at(partition)), entry));
                }
            }
        }
        return records;
    }

    /** The writes as a role reads them. */
    List<Write> writes(Positions from, Positions to) {
        return records(from, to).stream()
                .filter(this::isReadable)
                .flatMap(record -> record.entry.change.writes(table, record.version).stream())
                .toList();
    }

    /** The registry tells each role something else, and a role may rule without having seen another's ruling. */
    boolean isReadable(Placed record) {
        String id = record.entry.schema;
        while (id != null && (rulings.schemaOf(record.version, id).isEmpty() || random.nextInt(20) == 0)) {
            rulings.apply(
                    random.nextBoolean()
                            ? new Ruling.SchemaFound(table.target(), id, "")
                            : new Ruling.SchemaMissing(table.target(), id, end()));
        }
        return id == null || rulings.schemaOf(record.version, id).orElseThrow() instanceof Rulings.Answer.Found;
    }

    private Entry at(int partition, long position) {
        List<Entry> entries = (position >= Positions.MAIN ? main : dual).get(partition);
        long offset = position & ~Positions.MAIN;
        return offset < entries.size() ? entries.get((int) offset) : null;
    }
}
