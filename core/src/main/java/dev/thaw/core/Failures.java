package dev.thaw.core;

import dev.thaw.core.ThawException.Kind;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Turns whatever a library threw into a message for the user. */
public final class Failures {
    private Failures() {}

    public static ThawException explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ThawException explained) {
                return explained;
            }
            ThawException fromKafka = fromKafka(cause);
            if (fromKafka != null) {
                return fromKafka;
            }
        }
        return new ThawException(
                Kind.UNAVAILABLE, "Unexpected failure: " + root(failure) + ". Add --verbose to see where.", failure);
    }

    public static Throwable root(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : root(cause);
    }

    private static @Nullable ThawException fromKafka(Throwable cause) {
        if (cause instanceof TimeoutException) {
            return new ThawException(
                    Kind.UNAVAILABLE,
                    "Kafka did not answer in time. Check KAFKA_BOOTSTRAP_SERVERS, that the brokers are up, and"
                            + " whether they need TLS or KAFKA_USER.",
                    cause);
        }
        if (cause instanceof AuthenticationException && Trust.isRefused(cause)) {
            return Trust.refusal("Kafka", "KAFKA_CA_FILE", cause);
        }
        if (cause instanceof AuthenticationException) {
            return new ThawException(
                    Kind.MISCONFIGURED,
                    "Kafka refused the sign-in (" + cause.getMessage() + "). Check KAFKA_USER and KAFKA_PASSWORD,"
                            + " and any sasl and ssl settings under `kafka:`.",
                    cause);
        }
        if (cause instanceof AuthorizationException) {
            return new ThawException(
                    Kind.MISCONFIGURED,
                    "Kafka denied access (" + cause.getMessage() + "). `thaw init --print` lists the ACLs to grant.",
                    cause);
        }
        if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
            return new ThawException(
                    Kind.UNAVAILABLE, "Kafka fenced this instance: it stalled, or another has taken over.", cause);
        }
        if (cause instanceof ConfigException) {
            return new ThawException(
                    Kind.MISCONFIGURED,
                    "Kafka's client refused a setting (" + cause.getMessage() + "). Check KAFKA_BOOTSTRAP_SERVERS and"
                            + " `kafka:`.",
                    cause);
        }
        return null;
    }
}
