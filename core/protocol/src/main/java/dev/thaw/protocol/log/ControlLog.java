package dev.thaw.protocol.log;

import dev.thaw.core.ThawException;
import dev.thaw.json.VersionedJson;
import dev.thaw.model.Stopwatch;
import dev.thaw.model.Waiting;
import dev.thaw.model.control.ControlRecord;
import dev.thaw.model.control.ControlRecord.Defined;
import dev.thaw.model.control.ControlRecord.Signature;
import dev.thaw.model.control.ControlRecord.Transition;
import dev.thaw.model.control.Phase;
import dev.thaw.model.control.TableControl;
import dev.thaw.model.table.TargetName;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The topic that orders every decision about a migration. It has one partition and is kept whole. */
public final class ControlLog implements AutoCloseable {
    /** A minor version adds what a reader of the same major one can do without. */
    public static final BigDecimal FORMAT = new BigDecimal("2.1");

    private static final int OFFSETS_PER_RECORD = 20_000;
    private static final Duration RECENT = Duration.ofMillis(190);

    private final Broker kafka;
    private final String topic;
    private final TopicReader reader;
    private final Map<TargetName, TableControl> tables = new LinkedHashMap<>();
    private long readTo;
    private Map<TargetName, TableControl> shown = Map.of();
    private final Clock clock;
    private final Stopwatch sinceRefresh;

    public ControlLog(Broker kafka, String migration, Clock clock) {
        this.clock = clock;
        this.sinceRefresh = new Stopwatch(clock);
        this.kafka = kafka;
        this.topic = Topics.control(migration);
        this.reader = kafka.onDemandReader();
    }

    /** Every table, as the log stood at most {@code maxAge} ago. None before the first {@code init}. */
    public synchronized Map<TargetName, TableControl> tables(Duration maxAge) {
        if (readTo > 0 ? sinceRefresh.hasRun(maxAge) : kafka.exists(topic)) {
            long before = readTo;
            try {
                reader.read(topic, readTo, reader.end(topic), this::apply);
            } finally {
                shown = readTo == before ? shown : Collections.unmodifiableMap(new LinkedHashMap<>(tables));
            }
            sinceRefresh.restart();
        }
        return shown;
    }

    private void apply(ConsumerRecord<byte[], byte[]> record) {
        ControlRecord entry = VersionedJson.read(record.value(), ControlRecord.class, FORMAT.intValue());
        tables.computeIfPresent(entry.target(), (target, control) -> control.apply(record.offset(), entry));
        if (entry instanceof Defined defined) {
            tables.putIfAbsent(entry.target(), TableControl.of(defined));
        }
        readTo = record.offset() + 1;
    }

    /** As the log stands now. */
    public TableControl current(TargetName target) {
        return table(target, Duration.ZERO);
    }

    /** As the log stood a moment ago, for loops. */
    public TableControl recent(TargetName target) {
        return table(target, RECENT);
    }

    private TableControl table(TargetName target, Duration maxAge) {
        TableControl control = tables(maxAge).get(target);
        if (control == null) {
            throw ThawException.misconfigured(target + " is not set up in " + topic + ". Run `thaw init` first.");
        }
        return control;
    }

    /** Returns the entry's offset. */
    public long append(ControlRecord entry) {
        return Waiting.result(kafka.send(new ProducerRecord<>(topic, 0, null, VersionedJson.write(entry, FORMAT))))
                .offset();
    }

    /** @throws ThawException if a different definition came first */
    public void redefine(Defined next) {
        append(next);
        TableControl now = current(next.target());
        // `init` and the bridge may both be following the same change.
        boolean same = next.is(ControlRecord.Cause.ALTERED)
                && now.table().equals(next.table())
                && Objects.equals(now.defined().feed(), next.feed());
        if (!same && !now.definitions().contains(next)) {
            throw ThawException.unavailable(next.table() + " got another definition meanwhile. Try again.");
        }
    }

    /** Asks the bridge to compare everything and ship what differs. Returns the request's offset. */
    public long requestRepair(TargetName target) {
        return append(new ControlRecord.RepairRequested(target, Signature.now(clock)));
    }

    /** The same for a repair that no operator has asked for. */
    public void requestOwnRepair(TargetName target) {
        append(new ControlRecord.RepairRequested(target, Signature.ofBridge(clock)));
    }

    /** @param how see {@link ControlRecord.Resolved} */
    public void resolve(TargetName target, List<Long> deadLetters, String how) {
        for (int from = 0; from < deadLetters.size(); from += OFFSETS_PER_RECORD) {
            List<Long> some = deadLetters.subList(from, Math.min(deadLetters.size(), from + OFFSETS_PER_RECORD));
            append(new ControlRecord.Resolved(target, some, how, Signature.now(clock)));
        }
    }

    /**
     * Moves a table on from the state that the caller checked, and reads back to learn the outcome.
     *
     * @throws ThawException if another transition came first
     */
    public TableControl transition(TableControl checked, Phase to, List<String> evidence, @Nullable String forced) {
        TargetName target = checked.target();
        long offset = append(new Transition(target, checked.revision(), to, evidence, forced, Signature.now(clock)));
        TableControl now = table(target, Duration.ZERO);
        if (now.history().stream().noneMatch(step -> step.revision() == offset)) {
            String winner = now.lastStep()
                    .map(step -> step.transition().signature().by())
                    .orElse("someone");
            throw ThawException.refused(
                    "%s: %s got there first, and the table is now in %s. Nothing was changed. See `thaw status`."
                            .formatted(now.table(), winner, now.phase()));
        }
        return now;
    }

    @Override
    public synchronized void close() {
        reader.close();
    }
}
