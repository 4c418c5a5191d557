package dev.thaw.protocol.wire;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * A value in Confluent's wire format.
 *
 * @param schemaId an {@link Integer}, or a {@link UUID}
 * @param start where the Avro begins
 */
public record Framing(Object schemaId, int start) {
    static final String HEADER = "__value_schema_id";
    static final int PREFIX_BYTES = 5;

    /** Empty if the value is not in that format. */
    public static Optional<Framing> of(byte[] value, Headers headers) {
        Header header = headers.lastHeader(HEADER);
        boolean inHeader = header != null && header.value() != null;
        byte[] bytes = inHeader ? requireNonNull(header).value() : value;
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        if (bytes.length >= PREFIX_BYTES && bytes[0] == ChangeEncoder.MAGIC) {
            return Optional.of(new Framing(buffer.getInt(1), inHeader ? 0 : PREFIX_BYTES));
        }
        return inHeader && bytes.length == 17 && bytes[0] == 1
                ? Optional.of(new Framing(new UUID(buffer.getLong(1), buffer.getLong(9)), 0))
                : Optional.empty();
    }
}
