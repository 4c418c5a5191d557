package dev.thaw.protocol.wire;

import dev.thaw.json.VersionedJson;
import dev.thaw.model.version.Change;
import dev.thaw.model.version.Write;
import dev.thaw.protocol.kafka.KafkaClients;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Fills backlog records, many writes to each: a format byte and a schema id, then for each write the two halves of its
 * version as Avro longs and its change.
 */
public final class Chunk {
    private static final int FULL_BYTES = 512 << 10;

    private final ChangeEncoder encoder;
    private final Consumer<byte[]> full;
    private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    private final ByteArrayOutputStream entry = new ByteArrayOutputStream();
    private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(entry, null);

    public Chunk(ChangeEncoder encoder, Consumer<byte[]> full) {
        this.encoder = encoder;
        this.full = full;
    }

    /** @throws UnfitException if the row is too large for Kafka */
    public void add(Write write) {
        try {
            entry.reset();
            out.writeLong(write.version().position());
            out.writeLong(write.version().rank());
            encoder.write(Change.of(write), out);
            out.flush();
            KafkaClients.requireSendable(entry.size());
            if (chunk.size() + entry.size() > FULL_BYTES) {
                flush();
            }
            if (chunk.size() == 0) {
                chunk.writeBytes(encoder.header(VersionedJson.FORMAT));
            }
            entry.writeTo(chunk);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The same as {@link #flush}, but with a record even if there is no write for it. */
    public void flushEvenIfEmpty() {
        if (chunk.size() == 0) {
            chunk.writeBytes(encoder.header(VersionedJson.FORMAT));
        }
        flush();
    }

    public void flush() {
        if (chunk.size() > 0) {
            full.accept(chunk.toByteArray());
            chunk.reset();
        }
    }
}
