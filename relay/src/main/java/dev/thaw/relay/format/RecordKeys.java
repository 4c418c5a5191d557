package dev.thaw.relay.format;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.type.VarcharType;
import dev.thaw.relay.format.PayloadReader.Payload;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's key in the key of a record. An object names its columns. A single value stands for a key of one column, unless the
 * topic's records have shown that their keys are something else. Not safe for several threads.
 */
final class RecordKeys {
    private final Table table;
    private final PayloadReader payloads;
    private final RowMapper rows;
    private final Settled.Question otherKeys;

    RecordKeys(Table table, PayloadReader payloads, RowMapper rows, Settled settled) {
        this.table = table;
        this.payloads = payloads;
        this.rows = rows;
        this.otherKeys = settled.about("", "otherKeys");
    }

    /**
     * @param dialect that of the topic's values
     * @throws UnfitException if the record's key does not have the table's
     */
    Identity require(ConsumerRecord<byte[], byte[]> record, Dialect dialect) {
        Payload key = record.key() == null ? Payload.NONE : read(record);
        if (key.tree() != null && !(key.tree() instanceof Map) && otherKeys.isSo()) {
            throw lacking("and earlier records have shown that the topic's keys are not the table's key");
        }
        return identity(key, dialect).orElseThrow(() -> lacking("in its value and in its key"));
    }

    /**
     * PostgreSQL sends only its own key of a deleted row, and Debezium fills each other NOT NULL column with zero or nothing. So such a
     * value is in doubt where the table's key is not the record's.
     */
    boolean mayBeFilledIn(Identity deleted, ConsumerRecord<byte[], byte[]> record, Dialect dialect) {
        List<@Nullable Object> values = table.keyPartOf(deleted).values();
        if (record.key() == null
                || IntStream.range(0, values.size())
                        .noneMatch(i -> table.keyColumns()
                                .get(i)
                                .sourceType()
                                .placeholder()
                                .equals(values.get(i)))) {
            return false;
        }
        Payload key = read(record);
        return key.tree() instanceof Map && identity(key, dialect).isEmpty();
    }

    private UnfitException lacking(String where) {
        return new UnfitException(
                "it deletes a row, but lacks column "
                        + table.keyColumns().stream().map(Column::sourceName).collect(joining(" or ")) + " " + where
                        + ". Have the producer send a key that is a JSON or Avro object with the key's columns, or give the table REPLICA IDENTITY FULL in PostgreSQL");
    }

    /** The key in a header of Debezium's, if it can be read. */
    Optional<Identity> ofHeader(ConsumerRecord<byte[], byte[]> record, String name) {
        Header header = record.headers().lastHeader(name);
        try {
            return header == null || header.value() == null || !table.hasKey()
                    ? Optional.empty()
                    : identity(payloads.json(header.value(), 0), Dialect.DEBEZIUM);
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }

    /** Notes it if a record's key is a single value, and not the key of the row that the record writes. */
    void compare(ConsumerRecord<byte[], byte[]> record, Row row, Dialect dialect) {
        byte[] bytes = record.key();
        if (bytes == null
                || bytes.length == 0
                || bytes[0] == '{'
                || table.key().size() > 1
                || table.appendOnly()
                || otherKeys.isSo()) {
            return;
        }
        String expected = table.keyOf(table.identityOf(row));
        if (Bytes.text(bytes).filter(expected::equals).isPresent()) {
            return;
        }
        try {
            Payload key = read(record);
            if (!(key.tree() instanceof Map)
                    && identity(key, dialect)
                            .map(table::keyOf)
                            .filter(expected::equals)
                            .isEmpty()) {
                otherKeys.affirm();
            }
        } catch (UnfitException e) {
            otherKeys.affirm();
        }
    }

    /** JSON, Avro, or bare text. Connect's text of a struct and binary numbers are none of these. */
    private Payload read(ConsumerRecord<byte[], byte[]> record) {
        Optional<Payload> parsed = payloads.key(record);
        // For a key of text, 1.0 and 1 differ, so what merely looks like JSON stays as it is.
        boolean wantsText = table.keyColumns().get(0).sourceType() instanceof VarcharType;
        return parsed.filter(key ->
                        !wantsText || key.hasSchema() || key.tree() instanceof Map || key.tree() instanceof String)
                .or(() -> Bytes.text(record.key())
                        .filter(text ->
                                !text.startsWith("Struct{") && text.chars().noneMatch(Character::isISOControl))
                        .map(text -> new Payload(text, false, false)))
                .orElse(Payload.NONE);
    }

    private Optional<Identity> identity(Payload key, Dialect dialect) {
        Object tree = key.tree();
        Dialect ofKey = dialect.isDebezium() ? Dialect.ofDebezium(key, null) : dialect;
        if (tree instanceof Map<?, ?> fields) {
            return rows.identity(fields, ofKey);
        }
        return tree == null || tree instanceof List || table.key().size() > 1
                ? Optional.empty()
                : rows.identity(Map.of(table.keyColumns().get(0).sourceName(), tree), ofKey);
    }
}
