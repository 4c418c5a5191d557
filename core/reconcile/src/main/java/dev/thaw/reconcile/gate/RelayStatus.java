package dev.thaw.reconcile.gate;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.model.Formats;
import dev.thaw.protocol.progress.RelayProgress;
import java.util.Map;
import java.util.Optional;

/**
 * How the relay stands with a table's topic.
 *
 * @param lag in records, as of its last look
 * @param offsets of the next record in each partition. Empty until the handover
 */
public record RelayStatus(
        String topic, boolean handedOver, long lag, long records, Map<Integer, Long> offsets, String text) {
    public static RelayStatus of(RelayProgress relay) {
        String reading = Formats.count(relay.records(), "record") + " taken from " + relay.topic() + ", "
                + Formats.number(relay.lag()) + " behind.";
        return new RelayStatus(
                relay.topic(),
                relay.waiting() == null,
                relay.lag(),
                relay.records(),
                relay.next(),
                relay.waiting() == null
                        ? (reading + " " + requireNonNullElse(relay.question(), "")).strip()
                        : waiting(relay).orElseThrow());
    }

    /** Why the gate is closed, if the relay waits or has a question. */
    static Optional<String> waiting(RelayProgress relay) {
        return Optional.ofNullable(relay.waiting())
                .map(reason -> "The relay is not reading " + relay.topic() + ". " + reason)
                .or(() -> Optional.ofNullable(relay.question()));
    }
}
