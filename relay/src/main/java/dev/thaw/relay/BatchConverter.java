package dev.thaw.relay;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeEncoder;
import dev.thaw.relay.format.RecordConverter;
import dev.thaw.relay.lookup.LatestRows;
import dev.thaw.relay.lookup.Subjects;
import dev.thaw.relay.order.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes records for the live log from those of a user's topic. One that cannot be stored is marked for the sink to dead-letter. */
record BatchConverter(Table table, RecordConverter converter, ChangeEncoder encoder, LatestRows rows) {
    /** A small record can stand for a large row, once the values that it leaves out are filled in. */
    private static final long MAX_BYTES = 32 << 20;

    /**
     * @param taken how many of the topic's records it stands for
     * @param mayFitLater whether another definition of the table might take one that was marked
     */
    record Batch(List<ProducerRecord<byte[], byte[]>> records, int taken, boolean mayFitLater) {}

    Batch convert(List<ConsumerRecord<byte[], byte[]>> records, KeyOrder order, String topic) {
        rows.begin(records);
        List<ProducerRecord<byte[], byte[]>> converted = new ArrayList<>();
        boolean mayFitLater = false;
        int taken = 0;
        for (long bytes = 0; taken < records.size() && bytes < MAX_BYTES; taken++) {
            ConsumerRecord<byte[], byte[]> record = records.get(taken);
            rows.at(taken, null);
            try {
                for (ProducerRecord<byte[], byte[]> one : convert(record, order, topic)) {
                    converted.add(one);
                    bytes += one.value().length;
                }
            } catch (UnfitException e) {
                mayFitLater |= e instanceof UnfitException.ForDefinition;
                converted.add(unfit(record, e, topic));
            }
        }
        return new Batch(converted, taken, mayFitLater);
    }

    private List<ProducerRecord<byte[], byte[]>> convert(
            ConsumerRecord<byte[], byte[]> record, KeyOrder order, String topic) {
        List<Change> changes = converter.changes(record);
        List<ProducerRecord<byte[], byte[]>> encoded = new ArrayList<>(changes.size());
        changes.forEach(change -> encoded.add(encode(change, record, topic)));
        if (table.hasKey()) {
            List<String> subjects = new ArrayList<>(changes.size());
            changes.forEach(change -> subjects.add(Subjects.of(table, change)));
            order.admit(record, subjects);
            for (int i = 0; i < changes.size(); i++) {
                rows.written(subjects.get(i), changes.get(i).after());
            }
        }
        return encoded;
    }

    private ProducerRecord<byte[], byte[]> encode(Change change, ConsumerRecord<byte[], byte[]> from, String topic) {
        byte[] value = encoder.encode(change);
        KafkaClients.requireSendable(value.length);
        return Markers.relayed(new ProducerRecord<>(topic, converter.partitionOf(change, from), null, value), from);
    }

    /** It goes to its key's partition if that can be read, so that a retry can tell whether the key was written since. */
    private ProducerRecord<byte[], byte[]> unfit(
            ConsumerRecord<byte[], byte[]> record, UnfitException why, String topic) {
        Optional<Identity> key = converter.keyOf(record);
        ProducerRecord<byte[], byte[]> marker = Markers.unfit(
                record,
                mayCopy(record) ? record.value() : null,
                why.getMessage(),
                topic,
                key.map(table::partitionOf).orElse(record.partition() % table.partitions()));
        if (table.hasKey()) {
            String subject = Subjects.of(table, key, record);
            Markers.setSubject(marker.headers(), subject);
            rows.setAside(subject);
        }
        if (why instanceof KeyOrder.Overtaken) {
            Markers.setOvertaken(marker.headers());
        }
        return marker;
    }

    /** The bytes may hold a skipped column, or be too many for Thaw's topics. The user's topic still has them. */
    private boolean mayCopy(ConsumerRecord<byte[], byte[]> record) {
        long headers = Stream.of(record.headers().toArray())
                .mapToLong(header -> header.key().length() + (header.value() == null ? 0L : header.value().length))
                .sum();
        return table.skipped().isEmpty()
                && headers + record.serializedKeySize() + record.serializedValueSize() <= KafkaClients.MAX_RECORD_BYTES;
    }

    Optional<String> subjectOf(ConsumerRecord<byte[], byte[]> record) {
        return converter.keyOf(record).map(key -> Subjects.ofKey(table, key));
    }

    RelayProgress.Layout layout() {
        return converter.layout();
    }
}
