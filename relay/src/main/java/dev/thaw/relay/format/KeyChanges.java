package dev.thaw.relay.format;

import dev.thaw.model.table.Row;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Debezium sends a change of a row's key as a delete and an insert, often to two partitions, and may leave large values out of the
 * insert. This carries the deleted row over. A change goes by the text of its old key. Not safe for several threads.
 */
final class KeyChanges {
    /** The headers of the delete and of the insert. */
    static final String NEW_KEY = "__debezium.newkey";

    static final String OLD_KEY = "__debezium.oldkey";

    private static final int MAX_OPEN = 100_000;
    private static final long MAX_CHARACTERS = 32_000_000;

    /** Stands for the row where the insert came first. */
    private static final Row INSERTED = Row.of();

    /** The changes of which one half has come. */
    private final Map<String, Row> open = new LinkedHashMap<>();

    private long characters;

    static boolean has(ConsumerRecord<byte[], byte[]> record, String header) {
        return record.headers().lastHeader(header) != null;
    }

    void deleted(String oldKey, Supplier<Optional<Row>> row) {
        if (close(oldKey).filter(INSERTED::equals).isEmpty()) {
            row.get().ifPresent(found -> open(oldKey, found));
        }
    }

    /** The row that was deleted. An insert that comes first gets none, since its old key may have writes to come. */
    Optional<Row> inserted(String oldKey) {
        Optional<Row> kept = close(oldKey);
        if (kept.isEmpty()) {
            open(oldKey, INSERTED);
        }
        return kept.filter(row -> !row.equals(INSERTED));
    }

    private Optional<Row> close(String oldKey) {
        Optional<Row> kept = Optional.ofNullable(open.remove(oldKey));
        characters -= kept.map(Row::characters).orElse(0L);
        return kept;
    }

    private void open(String oldKey, Row row) {
        Iterator<Row> oldest = open.values().iterator();
        while (open.size() >= MAX_OPEN || characters > MAX_CHARACTERS) {
            characters -= oldest.next().characters();
            oldest.remove();
        }
        open.put(oldKey, row);
        characters += row.characters();
    }

    /**
     * Holds a partition back from an insert on, until the delete of that change has come. Each partition keeps its order.
     *
     * @param oldKeys for each record that is one half of a change, that change's
     */
    List<ConsumerRecord<byte[], byte[]>> deletesFirst(
            List<ConsumerRecord<byte[], byte[]>> records, Map<ConsumerRecord<byte[], byte[]>, String> oldKeys) {
        Ordering ordering = new Ordering(oldKeys);
        oldKeys.forEach((record, key) -> {
            if (has(record, NEW_KEY)) {
                ordering.toCome.add(key);
            }
        });
        ordering.toCome.removeIf(key -> !open.getOrDefault(key, INSERTED).equals(INSERTED));
        records.forEach(ordering::add);
        ordering.held.values().forEach(ordering.ordered::addAll);
        return ordering.ordered;
    }

    private static final class Ordering {
        final List<ConsumerRecord<byte[], byte[]>> ordered = new ArrayList<>();
        final Map<Integer, Deque<ConsumerRecord<byte[], byte[]>>> held = new HashMap<>();
        final Set<String> toCome = new HashSet<>();
        private final Map<String, Integer> waiting = new HashMap<>();
        private final Map<ConsumerRecord<byte[], byte[]>, String> oldKeys;

        Ordering(Map<ConsumerRecord<byte[], byte[]>, String> oldKeys) {
            this.oldKeys = oldKeys;
        }

        void add(ConsumerRecord<byte[], byte[]> record) {
            Deque<ConsumerRecord<byte[], byte[]>> queue =
                    held.computeIfAbsent(record.partition(), first -> new ArrayDeque<>());
            queue.add(record);
            Deque<Integer> ready = new ArrayDeque<>(queue.size() == 1 ? List.of(record.partition()) : List.of());
            while (!ready.isEmpty()) {
                release(ready.removeFirst(), ready);
            }
        }

        private void release(int partition, Deque<Integer> ready) {
            Deque<ConsumerRecord<byte[], byte[]>> queue = held.getOrDefault(partition, new ArrayDeque<>());
            while (!queue.isEmpty()) {
                ConsumerRecord<byte[], byte[]> next = queue.getFirst();
                String key = oldKeys.get(next);
                if (key != null && has(next, OLD_KEY) && toCome.contains(key)) {
                    waiting.put(key, partition);
                    return;
                } else if (key != null && toCome.remove(key)) {
                    Optional.ofNullable(waiting.remove(key)).ifPresent(ready::add);
                }
                ordered.add(queue.removeFirst());
            }
        }
    }
}
