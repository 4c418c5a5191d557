package dev.thaw.protocol.log;

import dev.thaw.model.version.Version;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A record of the live log, still undecoded. */
public record LiveRecord(long position, ConsumerRecord<byte[], byte[]> record) {
    public int partition() {
        return record.partition();
    }

    public Version version() {
        return Version.live(partition(), position);
    }
}
