package dev.thaw.protocol.progress;

import java.util.List;
import java.util.stream.Stream;

/** The relay's questions to which the operator has said yes, with {@code thaw handover}. */
public record RelayAnswers(List<String> confirmed) {
    public static final ProgressStore.Entry<RelayAnswers> ENTRY =
            new ProgressStore.Entry<>("relay.answers", RelayAnswers.class);
    public static final RelayAnswers NONE = new RelayAnswers(List.of());

    public RelayAnswers plus(String question) {
        return new RelayAnswers(Stream.concat(confirmed.stream(), Stream.of(question))
                .distinct()
                .toList());
    }
}
