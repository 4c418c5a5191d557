package dev.thaw.relay;

import static java.util.Objects.requireNonNull;

import dev.thaw.model.version.Positions;
import dev.thaw.protocol.kafka.Broker;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.runtime.role.Probe;
import java.util.Map;

/** Find the tables for which the forwarder or the relay has work. */
public final class RelayProbes {
    private RelayProbes() {}

    public static Probe forwarder() {
        return (survey, control) -> {
            Positions end = survey.dualEnd(control.table());
            return store -> control.lastCutover() < 0
                    || store.get(ProgressStore.FORWARDER)
                            .filter(done -> done.marked() >= control.lastCutover()
                                    && done.forwardedTo().reached(end))
                            .isPresent();
        };
    }

    /** A relay that waits for its handover, or for an answer, is never done. */
    public static Probe relay(Broker kafka) {
        return (survey, control) -> {
            Map<Integer, Long> ends = kafka.topic(
                            requireNonNull(control.defined().feed()).topic().name())
                    .ends();
            return store -> store.get(ProgressStore.RELAY)
                    .filter(relay -> relay.waiting() == null && relay.question() == null && relay.reached(ends))
                    .isPresent();
        };
    }
}
