package dev.thaw.operations.deadletter;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.table.UnfitException;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.Identity;
import dev.thaw.model.table.Row;
import dev.thaw.model.table.Table;
import dev.thaw.model.version.Change;
import dev.thaw.operations.Context;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.log.Markers;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.RelayProgress;
import dev.thaw.protocol.wire.ChangeDecoder;
import dev.thaw.relay.format.CurrentRows;
import dev.thaw.relay.format.RecordConverter;
import dev.thaw.relay.lookup.LatestRows;
import dev.thaw.relay.lookup.Subjects;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Converts the records that the relay could not, under today's definition. Other dead letters are sent again as they are. */
final class LetterConverter implements CurrentRows, AutoCloseable {
    private final Table table;
    private final ChangeDecoder decoder;
    private final LatestRows rows;
    private final @Nullable RecordConverter converter;
    private List<DeadLetter> letters = List.of();
    private boolean askedForRow;

    /** @param filled whether it has values from its key's earlier row, which an earlier letter of the batch may have written */
    record Converted(ConsumerRecord<byte[], byte[]> record, boolean filled) {}

    LetterConverter(Context context, TableControl control, ChangeDecoder decoder) {
        this.table = control.table();
        this.decoder = decoder;
        this.rows = LatestRows.of(context.migration(), control, context.environment(), this::keyOf);
        this.converter = control.defined().feed() == null
                ? null
                : RecordConverter.of(
                        control,
                        decoder,
                        context.registry(),
                        context.migration()
                                .progress(table)
                                .get(ProgressStore.RELAY)
                                .map(RelayProgress::layout)
                                .orElse(RelayProgress.Layout.NONE),
                        this,
                        context.clock());
    }

    private Optional<Identity> keyOf(ConsumerRecord<byte[], byte[]> record) {
        return requireNonNull(converter).keyOf(record);
    }

    @Override
    public Optional<Row> find(Identity key) {
        askedForRow = true;
        return rows.find(key);
    }

    @Override
    public Optional<Row> findStored(Identity key) {
        return rows.findStored(key);
    }

    /** Call it once all that was converted before has been sent or left. */
    void begin(List<DeadLetter> batch) {
        letters = batch;
        rows.begin(batch.stream()
                .map(letter -> original(letter).orElse(letter.record()))
                .toList());
    }

    private static Optional<ConsumerRecord<byte[], byte[]>> original(DeadLetter letter) {
        return Markers.unfit(letter.record().headers()).flatMap(reason -> Markers.original(letter.record()));
    }

    /** @throws UnfitException if the letter with this place in the batch cannot be sent */
    Converted convert(int index) {
        DeadLetter letter = letters.get(index);
        ConsumerRecord<byte[], byte[]> record = letter.record();
        ConsumerRecord<byte[], byte[]> original = original(letter).orElse(null);
        if (original == null || converter == null) {
            return new Converted(record, false);
        }
        rows.at(index, letter.version());
        askedForRow = false;
        List<Change> changes = original.value() == null ? List.of() : converter.changes(original);
        if (changes.size() != 1) {
            throw new UnfitException("Thaw cannot send it again. Have its producer do so, then dismiss it");
        }
        byte[] value = decoder.encoder().encode(changes.get(0));
        KafkaClients.requireSendable(value.length);
        if (table.hasKey()) {
            rows.written(Subjects.of(table, changes.get(0)), changes.get(0).after());
        }
        return new Converted(
                new ConsumerRecord<>(record.topic(), record.partition(), record.offset(), null, value), askedForRow);
    }

    @Override
    public void close() {
        rows.close();
    }
}
