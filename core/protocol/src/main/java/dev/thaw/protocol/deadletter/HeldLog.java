package dev.thaw.protocol.deadletter;

import dev.thaw.model.control.TableControl;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.kafka.TopicReader;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.BridgeProgress;
import java.util.ArrayList;
import java.util.List;

/** Reads the held changes among a table's dead letters, and keeps them. Safe for several threads. */
public final class HeldLog {
    private final Broker kafka;
    private final Topics topics;
    private final List<HeldChanges> held = new ArrayList<>();
    private long readTo;

    public HeldLog(Broker kafka, Topics topics) {
        this.kafka = kafka;
        this.topics = topics;
    }

    /** The changes that are held under the cutover that stands, as of at least this progress of the bridge. */
    public Holds holds(TableControl control, BridgeProgress progress) {
        return Holds.of(control, read(progress));
    }

    /** At least those that this progress of the bridge includes. */
    public synchronized List<HeldChanges> read(BridgeProgress progress) {
        BridgeProgress.Offsets offsets = progress.held();
        if (offsets != null && offsets.end() > readTo) {
            try (TopicReader reader = kafka.onDemandReader()) {
                reader.read(topics.deadLetter(), Math.max(readTo, offsets.first()), offsets.end(), record -> {
                    DeadLetter.read(record).held().ifPresent(held::add);
                    readTo = record.offset() + 1;
                });
            }
        }
        return List.copyOf(held);
    }
}
