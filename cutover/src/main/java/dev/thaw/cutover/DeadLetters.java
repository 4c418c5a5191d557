package dev.thaw.cutover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.core.Migration;
import dev.thaw.core.Waiting;
import dev.thaw.core.control.ControlRecord;
import dev.thaw.core.kafka.TopicReader;
import dev.thaw.core.log.DeadLetter;
import dev.thaw.core.log.Version;
import dev.thaw.core.log.Write;
import dev.thaw.core.table.Identity;
import dev.thaw.core.table.Table;
import dev.thaw.core.table.UnfitException;
import dev.thaw.core.wire.ChangeDecoder;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.TargetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;

/** Lists, retries and dismisses a table's dead letters. Resolving one is a control record: its bytes stay in the topic. */
public final class DeadLetters {
    private static final int OFFSETS_PER_RECORD = 20_000;

    private final Context context;
    private final Migration migration;
    private final Table table;
    private final Set<Long> ids;

    /** @param failures why each of the others is still unresolved */
    public record Retried(long retried, List<String> failures) {}

    /** @param ids offsets in the dead-letter topic; none for all */
    public DeadLetters(Context context, Table table, Set<Long> ids) {
        this.context = context;
        this.migration = context.migration();
        this.table = table;
        this.ids = ids;
    }

    /** Visits the unresolved ones, oldest first. */
    public void visit(Consumer<DeadLetter> visitor) {
        Set<Long> resolved = context.control(table).resolvedDeadLetters();
        String topic = migration.topics(table).deadLetter();
        try (TopicReader reader = new TopicReader(migration.kafka())) {
            reader.read(
                    topic,
                    0,
                    migration
                            .kafka()
                            .ends(topic, 1, IsolationLevel.READ_UNCOMMITTED)
                            .get(0),
                    record -> {
                        if (!resolved.contains(record.offset()) && (ids.isEmpty() || ids.contains(record.offset()))) {
                            visitor.accept(DeadLetter.read(record));
                        }
                    });
        }
    }

    public long dismiss() {
        List<Long> offsets = new ArrayList<>();
        visit(letter -> offsets.add(letter.record().offset()));
        resolve(offsets, "dismissed");
        return offsets.size();
    }

    /** A record is sent again if it can be stored now. A row is shipped again by a repair, or dead-lettered anew. */
    public Retried retry() {
        List<Long> done = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        AtomicBoolean repair = new AtomicBoolean();
        ChangeDecoder decoder = migration.decoder(context.control(table));
        Set<Identity> resent = new HashSet<>();
        try (ClickHouse clickhouse = context.clickhouse("dead-letters")) {
            visit(letter -> {
                try {
                    switch (letter.kind()) {
                        case RECORD -> resend(letter, decoder, new TargetTable(clickhouse, table), resent);
                        case ROW -> repair.set(true);
                        case FOREIGN_WRITE ->
                            throw new UnfitException(
                                    "the bridge has shipped it. Move its writer to Kafka, then dismiss it");
                    }
                    done.add(letter.record().offset());
                } catch (UnfitException e) {
                    failures.add("Dead letter " + letter.record().offset() + " stays: " + e.getMessage() + ".");
                }
            });
        }
        if (repair.get()) {
            Repairs.request(context, table);
        }
        resolve(done, "retried");
        return new Retried(done.size(), failures);
    }

    /** It goes to the end of the log, so it must not be sent where it would undo a later write. */
    private void resend(DeadLetter letter, ChangeDecoder decoder, TargetTable target, Set<Identity> resent) {
        ConsumerRecord<byte[], byte[]> record = letter.record();
        Version original = requireNonNull(letter.version());
        List<Write> writes = decoder.decode(record.value(), record.headers()).writes(table, original);
        List<Identity> identities = writes.stream().map(Write::identity).toList();
        if (identities.stream().map(table::keyOf).distinct().count() > 1) {
            throw new UnfitException(letter.reason());
        }
        int partition = table.partitionOf(identities.get(0));
        for (Write stored : target.find(identities.stream()
                        .filter(identity -> !resent.contains(identity))
                        .toList())
                .values()) {
            if (partition != original.partition() || stored.version().isAfter(original)) {
                throw new UnfitException(
                        "its key may have been written since. Have the producer send the row as it is now, then dismiss it");
            }
        }
        ProducerRecord<byte[], byte[]> again = new ProducerRecord<>(
                migration.topics(table).dual(),
                partition,
                table.keyOf(identities.get(0)).getBytes(UTF_8),
                record.value());
        Stream.of(record.headers().toArray())
                .filter(header -> !header.key().startsWith("thaw."))
                .forEach(again.headers()::add);
        Waiting.result(migration.send(again));
        resent.addAll(identities);
    }

    private void resolve(List<Long> offsets, String how) {
        for (int from = 0; from < offsets.size(); from += OFFSETS_PER_RECORD) {
            List<Long> some = offsets.subList(from, Math.min(offsets.size(), from + OFFSETS_PER_RECORD));
            migration
                    .controlLog()
                    .append(new ControlRecord.Resolved(table.target(), some, how, ControlRecord.Signature.now()));
        }
    }
}
