package dev.thaw.relay.lookup;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.config.Environment;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Version;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.Migration;
import dev.thaw.relay.format.CurrentRows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Answers for the records of one batch, from the batch itself, then the live log, then a warehouse. It knows no row for a key whose last
 * write is an unresolved dead letter. Nothing is opened or read until a row is asked for, and the warehouse is then asked for the
 * following records' keys too. Not safe for several threads.
 */
public final class LatestRows implements CurrentRows, AutoCloseable {
    private static final int FIRST_LOOKUP = 16;
    private static final int LARGEST_LOOKUP = 5_000;
    private static final long LOOKUP_BYTES = 32 << 20;

    private final Table table;
    private final Function<ConsumerRecord<byte[], byte[]>, Optional<Identity>> keyOf;
    private final Supplier<CommittedRows> opener;
    private final Map<String, Uncommitted> uncommitted = new HashMap<>();
    private final Set<String> setAside = new HashSet<>();
    private final Map<String, Optional<Row>> stored = new HashMap<>();
    private @Nullable CommittedRows committed;
    private @Nullable RecentWrites recent;
    private List<ConsumerRecord<byte[], byte[]>> batch = List.of();
    private int index;
    private @Nullable Version letter;
    private int lookupSize = FIRST_LOOKUP;

    /** @param retryOf the dead letter that it repeats */
    private record Uncommitted(@Nullable Row row, @Nullable Version retryOf) {}

    LatestRows(
            Table table,
            Function<ConsumerRecord<byte[], byte[]>, Optional<Identity>> keyOf,
            Supplier<CommittedRows> opener) {
        this.table = table;
        this.keyOf = keyOf;
        this.opener = opener;
    }

    /** @param keyOf reads the key of a record of the user's topic */
    public static LatestRows of(
            Migration migration,
            TableControl control,
            Environment environment,
            Function<ConsumerRecord<byte[], byte[]>, Optional<Identity>> keyOf) {
        Table table = control.table();
        return new LatestRows(
                table,
                keyOf,
                () -> new WarehouseRows(migration, table, environment, new LogTail(migration, control, keyOf)));
    }

    /** Call it once all of the last batch is committed or given up. */
    public void begin(List<ConsumerRecord<byte[], byte[]>> records) {
        batch = records;
        recent = null;
        uncommitted.clear();
        setAside.clear();
        stored.clear();
    }

    /**
     * Says which record of the batch is converted next.
     *
     * @param deadLetter its place in the live log if it is being retried, since only what came before that counts
     */
    public void at(int record, @Nullable Version deadLetter) {
        index = record;
        letter = deadLetter;
    }

    /** The record leaves a key with this row, or with none. */
    public void written(String subject, @Nullable Row row) {
        uncommitted.put(subject, new Uncommitted(row, letter));
        setAside.remove(subject);
    }

    /** The record becomes a dead letter. */
    public void setAside(String subject) {
        setAside.add(subject);
    }

    @Override
    public Optional<Row> find(Identity key) {
        String subject = Subjects.ofKey(table, key);
        String unreadable = Subjects.ofKafkaKey(batch.get(index));
        if (setAside.contains(subject)
                || setAside.contains(unreadable)
                || hasMissed(unreadable, null)
                || hasMissed(Subjects.ANY, null)) {
            return Optional.empty();
        }
        Uncommitted own = own(subject);
        boolean missed =
                own == null ? hasMissed(subject, null) : own.retryOf != null && hasMissed(subject, own.retryOf);
        return missed ? Optional.empty() : findStored(key);
    }

    @Override
    public Optional<Row> findStored(Identity key) {
        String subject = Subjects.ofKey(table, key);
        Uncommitted own = own(subject);
        if (own != null) {
            return Optional.ofNullable(own.row);
        }
        Optional<Write> logged = recent().latest(subject);
        if (logged.isPresent()) {
            return logged.map(Write::row);
        } else if (!stored.containsKey(subject)) {
            lookUp(subject, key);
        }
        return requireNonNull(stored.get(subject));
    }

    /** The batch's last write of a key. A retry counts unless the log has a later write. */
    private @Nullable Uncommitted own(String subject) {
        Uncommitted own = uncommitted.get(subject);
        return own != null && (own.retryOf == null || recent().missed(subject).contains(own.retryOf)) ? own : null;
    }

    /** Whether a dead letter lies between a place in the log and the record. One in another partition may. */
    private boolean hasMissed(String subject, @Nullable Version after) {
        Version before = letter;
        var letters = recent().missed(subject);
        return (after == null ? letters : letters.tailSet(after, false))
                .stream()
                        .anyMatch(missed ->
                                before == null || missed.partition() != before.partition() || before.isAfter(missed));
    }

    /** Each lookup is as large as the rows of the last one allow. */
    private void lookUp(String subject, Identity key) {
        Map<String, Identity> wanted = new LinkedHashMap<>(Map.of(subject, key));
        for (int i = index + 1; i < batch.size() && wanted.size() < lookupSize; i++) {
            keyOf.apply(batch.get(i)).ifPresent(next -> {
                String other = Subjects.ofKey(table, next);
                if (recent().latest(other).isEmpty()) {
                    wanted.putIfAbsent(other, next);
                }
            });
        }
        stored.clear();
        wanted.keySet().forEach(each -> stored.put(each, Optional.empty()));
        long largest = 1;
        for (Row row : committed().stored(List.copyOf(wanted.values()))) {
            stored.put(Subjects.ofKey(table, table.identityOf(row)), Optional.of(row));
            largest = Math.max(largest, RecentWrites.size(row));
        }
        lookupSize = (int) Math.max(1, Math.min(LOOKUP_BYTES / largest, Math.min(8L * lookupSize, LARGEST_LOOKUP)));
    }

    private RecentWrites recent() {
        if (recent == null) {
            recent = committed().recent();
        }
        return recent;
    }

    private CommittedRows committed() {
        if (committed == null) {
            committed = opener.get();
        }
        return committed;
    }

    @Override
    public void close() {
        Optional.ofNullable(committed).ifPresent(CommittedRows::close);
    }
}
