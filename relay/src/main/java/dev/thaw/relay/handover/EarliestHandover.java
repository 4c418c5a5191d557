package dev.thaw.relay.handover;

import dev.thaw.protocol.kafka.TopicView;
import dev.thaw.protocol.progress.RelayProgress;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Starts at the first record that Kafka has, unless that would double rows.
 *
 * @param confirmed whether the operator has said yes to a question
 */
public record EarliestHandover(TopicView topic, LoadedRecords loaded, Predicate<String> confirmed) implements Handover {
    @Override
    public RelayProgress attempt(RelayProgress progress) {
        RelayProgress started = progress.handedOver(topic.beginnings());
        return loaded.find(started.next(), Map.of())
                .map(record -> "Snowflake already has a row like " + record
                        + ", so `start: earliest` would double it. Set `start` to the reader that loaded it, and run `thaw init`."
                        + " If that row comes from another record, run `thaw handover`.")
                .filter(confirmed.negate())
                .map(question -> progress.waitingForAnswer(question, 0))
                .orElse(started);
    }
}
