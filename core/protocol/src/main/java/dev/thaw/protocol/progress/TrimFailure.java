package dev.thaw.protocol.progress;

import java.time.Instant;

/**
 * Why Kafka did not delete the records that a table no longer needs.
 *
 * @param until when it stops counting, unless a later round has failed too
 */
public record TrimFailure(String cause, Instant until) {
    public static final ProgressStore.Entry<TrimFailure> ENTRY =
            new ProgressStore.Entry<>("trimming", TrimFailure.class);

    public String remark() {
        return "Thaw's topics keep growing, since Kafka does not delete their old records. " + cause
                + " If the cluster has no DeleteRecords, give it room for the whole migration, and set `trimEvery: 0s`.";
    }
}
