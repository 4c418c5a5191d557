package dev.thaw.monitor;

import dev.thaw.json.VersionedJson;
import dev.thaw.protocol.parity.ParityEvent;
import dev.thaw.reconcile.gate.Ledger;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Folds parity events into each table's {@link Ledger}, and publishes the ledger. */
final class LedgerProcessor extends ContextualProcessor<String, byte[], String, byte[]> {
    static final String STORE = "ledgers";

    private final Duration maxLag;

    /** Tallies come often and are in no hurry, so what they change is published in one go. */
    private final Set<String> unpublished = new HashSet<>();

    private final DelayedFlush flush = new DelayedFlush(
            MinuteCounter.REPORT, now -> List.copyOf(unpublished).forEach(table -> publish(table, now)));

    LedgerProcessor(Duration maxLag) {
        this.maxLag = maxLag;
    }

    @Override
    public void init(ProcessorContext<String, byte[]> context) {
        super.init(context);
        try (KeyValueIterator<String, byte[]> all = store().all()) {
            all.forEachRemaining(entry -> unpublished.add(entry.key));
        }
        flush.request(context);
    }

    @Override
    public void close() {
        flush.cancel();
    }

    @Override
    public void process(Record<String, byte[]> record) {
        ParityEvent event = VersionedJson.read(record.value(), ParityEvent.class);
        byte[] stored = store().get(record.key());
        Ledger ledger = stored == null ? Ledger.EMPTY : VersionedJson.read(stored, Ledger.class);
        store().put(record.key(), VersionedJson.write(ledger.apply(event, maxLag)));
        if (event instanceof ParityEvent.Tally) {
            unpublished.add(record.key());
            flush.request(context());
        } else {
            publish(record.key(), record.timestamp());
        }
    }

    private void publish(String table, long timestamp) {
        unpublished.remove(table);
        context().forward(new Record<>(table, store().get(table), timestamp));
    }

    private KeyValueStore<String, byte[]> store() {
        return context().getStateStore(STORE);
    }
}
