package dev.thaw.relay.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;

/** Short names for the rows that a record writes. They are stored with the records that the relay could not convert. */
public final class Subjects {
    /** For a dead letter of which nothing is known. */
    static final String ANY = "*";

    private static final int LONGEST_KEY = 64;

    private Subjects() {}

    public static String ofKey(Table table, Identity identity) {
        String key = table.keyOf(identity);
        return key.length() <= LONGEST_KEY ? "=" + key : "#" + UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
    }

    /**
     * Where a record's row cannot be read, its Kafka key stands for it, since Debezium gives each row one. The hash is too short to give
     * away a skipped column that the key may hold.
     */
    static String ofKafkaKey(ConsumerRecord<byte[], byte[]> record) {
        return "~" + (record.key() == null ? "" : Integer.toHexString(Utils.murmur2(record.key()) & 0xFFFF));
    }

    public static String of(Table table, Change change) {
        Row row = change.after();
        return ofKey(table, row == null ? requireNonNull(change.before()) : table.identityOf(row));
    }

    public static String of(Table table, Optional<Identity> key, ConsumerRecord<byte[], byte[]> record) {
        return key.map(identity -> ofKey(table, identity)).orElseGet(() -> ofKafkaKey(record));
    }
}
