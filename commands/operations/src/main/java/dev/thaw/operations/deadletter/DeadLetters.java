package dev.thaw.operations.deadletter;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.ThawException;
import dev.thaw.model.control.ControlRecord.Resolved;
import dev.thaw.model.table.Table;
import dev.thaw.operations.Context;
import dev.thaw.protocol.deadletter.DeadLetter;
import dev.thaw.protocol.deadletter.HeldChanges;
import dev.thaw.protocol.deadletter.Hold;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.reconcile.gate.Evidence;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Lists, retries and dismisses a table's dead letters. Resolving one is a control record, and its bytes are trimmed later.
 *
 * @param ids offsets in the dead-letter topic; none for all
 */
public record DeadLetters(Context context, Table table, Set<Long> ids) {

    /** @param failures why each of the others is still unresolved */
    public record Retried(long retried, List<String> failures) {}

    /** Visits the unresolved ones, oldest first. */
    public void visit(Consumer<DeadLetter> visitor) {
        Set<Long> resolved = context.control(table).resolvedDeadLetters();
        String topic = context.topics(table).deadLetter();
        if (!context.kafka().exists(topic)) {
            if (context.evidence(table).deadLetters() > 0) {
                throw ThawException.refused("The topic " + topic
                        + " was deleted, with its dead letters. See docs/failures.md for the way on.");
            }
            return;
        }
        try (TopicReader reader = context.kafka().reader()) {
            reader.read(
                    topic,
                    reader.beginning(new TopicPartition(topic, 0)),
                    context.kafka().end(topic),
                    record -> {
                        if (!resolved.contains(record.offset()) && (ids.isEmpty() || ids.contains(record.offset()))) {
                            visitor.accept(DeadLetter.read(record));
                        }
                    });
        }
    }

    public long dismiss() {
        List<Long> offsets = new ArrayList<>();
        visit(letter -> offsets.add(letter.id()));
        context.controlLog().resolve(table.target(), offsets, Resolved.DISMISSED);
        return offsets.size();
    }

    /**
     * A record is sent again if it can be stored now. A row is shipped again by a repair, or dead-lettered anew. Held
     * changes are applied, even dismissed ones if they are named.
     *
     * @param confirm is told what the held changes would do, before anything is done. It throws to stop the retry
     */
    public Retried retry(Consumer<Hold.Counts> confirm) {
        Evidence evidence = context.evidence(table);
        evidence.fault().ifPresent(fault -> {
            throw ThawException.refused(fault);
        });
        List<Long> done = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        BiConsumer<Long, String> stays = (id, reason) -> failures.add("Dead letter " + id + " stays: " + reason + ".");
        List<Long> applied = applicable(evidence, stays, confirm);
        List<Long> rows = new ArrayList<>();
        RecordRetry records = new RecordRetry(context, evidence.control(), done::add, stays);
        visit(letter -> {
            long id = letter.id();
            switch (letter.kind()) {
                case RECORD -> records.add(letter);
                case ROW -> rows.add(id);
                case VIEW -> stays.accept(id, "Thaw cannot mend a view. Rebuild it, then dismiss the dead letter");
                case FOREIGN_WRITE -> {
                    if (letter.hold() == null) {
                        stays.accept(id, "the bridge has shipped it. Move its writer to Kafka, then dismiss it");
                    }
                }
            }
        });
        records.flush();
        if (!evidence.authority().underWay()) {
            rows.forEach(id -> stays.accept(id, "the migration has ended, so no bridge ships its row"));
        } else if (!rows.isEmpty()) {
            context.controlLog().requestRepair(table.target());
            done.addAll(rows);
        }
        context.controlLog().resolve(table.target(), done, Resolved.RETRIED);
        context.controlLog().resolve(table.target(), applied, Resolved.APPLIED);
        return new Retried(done.size() + applied.size(), failures);
    }

    private List<Long> applicable(Evidence evidence, BiConsumer<Long, String> stays, Consumer<Hold.Counts> confirm) {
        List<HeldChanges> asked = Stream.concat(
                        evidence.waitingChanges().stream().filter(held -> ids.isEmpty() || ids.contains(held.id())),
                        evidence.holds().withheld().stream().filter(held -> ids.contains(held.id())))
                .distinct()
                .sorted(Comparator.comparingLong(HeldChanges::id))
                .toList();
        List<Long> applied = new ArrayList<>();
        Hold.Counts counts = Hold.Counts.NONE;
        for (HeldChanges held : asked) {
            Optional<String> obstacle = obstacle(evidence, held, applied);
            if (obstacle.isPresent()) {
                stays.accept(held.id(), obstacle.get());
            } else {
                applied.add(held.id());
                counts = counts.plus(held.hold().counts());
            }
        }
        confirm.accept(counts);
        return applied;
    }

    /** Changes that are not listed are applied by making ClickHouse match Snowflake, which takes earlier such ones along. */
    private static Optional<String> obstacle(Evidence evidence, HeldChanges held, List<Long> applied) {
        if (!evidence.authority().underWay()) {
            return Optional.of("the migration has ended, so no bridge applies it");
        } else if (held.isListed()) {
            return Optional.empty();
        } else if (!requireNonNull(evidence.bridge().checkpoint()).offset().hasTable()) {
            return Optional.of("Snowflake has no table to take the rows from. Restore it, or dismiss the dead letter");
        }
        return evidence.holds().withheld().stream()
                .filter(earlier -> !earlier.isListed() && earlier.id() < held.id() && !applied.contains(earlier.id()))
                .findFirst()
                .map(earlier ->
                        "it cannot be applied without dead letter " + earlier.id() + ". Name both, if you want both");
    }
}
