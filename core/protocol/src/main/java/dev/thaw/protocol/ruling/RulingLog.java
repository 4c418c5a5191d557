package dev.thaw.protocol.ruling;

import dev.thaw.core.ThawException;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.Waiting;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The rulings topic of a migration. It has one partition and is kept whole. Safe for several threads. */
public final class RulingLog implements AutoCloseable {
    private final Broker kafka;
    private final String topic;
    private final Map<TargetName, Rulings> tables = new ConcurrentHashMap<>();
    private @Nullable TopicReader reader;
    private long readTo;

    public RulingLog(Broker kafka, String migration) {
        this.kafka = kafka;
        this.topic = Topics.rulings(migration);
    }

    /** A view that {@link #refresh} keeps up to date. */
    public Rulings of(TargetName target) {
        return tables.computeIfAbsent(target, key -> new Rulings());
    }

    /** Takes in every ruling that was committed before the call. */
    public synchronized void refresh() {
        if (reader == null) {
            if (!kafka.exists(topic)) {
                return;
            }
            reader = kafka.onDemandReader();
        }
        reader.read(topic, readTo, kafka.end(topic), record -> {
            Ruling ruling = VersionedJson.read(record.value(), Ruling.class);
            of(ruling.target()).apply(ruling);
            readTo = record.offset() + 1;
        });
    }

    public synchronized ProducerRecord<byte[], byte[]> record(Ruling ruling) {
        if (reader == null) {
            refresh();
        }
        if (reader == null) {
            throw ThawException.refused("There is no topic " + topic + ". Run `thaw init`, which creates it.");
        }
        return new ProducerRecord<>(topic, 0, null, VersionedJson.write(ruling));
    }

    /** Adds a ruling outside any transaction. Another that covers the same records may have come first. */
    public void append(Ruling ruling) {
        Waiting.result(kafka.send(record(ruling)));
        refresh();
    }

    @Override
    public synchronized void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
