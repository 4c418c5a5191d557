package dev.thaw.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.core.ThawException;
import dev.thaw.model.Formats;
import dev.thaw.tls.TlsTrust;
import javax.security.auth.login.LoginException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Turns whatever a library threw into a message for the user. */
public final class Failures {
    private Failures() {}

    /** For a command, whose user reads the message where it ran. */
    public static ThawException explain(Throwable failure) {
        return explain(failure, "Run the command again with --verbose, and report what it prints.");
    }

    /** For work inside {@code thaw run}, whose messages are read elsewhere: in {@code status} and on the page. */
    public static ThawException explainInRole(Throwable failure) {
        return explain(failure, "It tries again. If this goes on, start `thaw run --verbose`, and report its log.");
    }

    private static ThawException explain(Throwable failure, String ifUnexpected) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ThawException explained) {
                return explained;
            }
            if (cause instanceof OutOfMemoryError) {
                return ThawException.unavailable(
                        "Thaw ran out of memory (" + detail(cause) + "). Start it with more, as with THAW_OPTS=-Xmx4g.",
                        failure);
            }
            ThawException fromKafka = fromKafka(cause);
            if (fromKafka != null) {
                return fromKafka;
            }
        }
        Throwable root = root(failure);
        if (root instanceof ApiException) {
            return ThawException.unavailable(
                    "Kafka could not do a request (" + detail(root) + "). Run `thaw check`, and see the brokers' log.",
                    failure);
        }
        return ThawException.unavailable(
                "Thaw met a failure that it did not expect. " + ifUnexpected + " The failure was: "
                        + root.getClass().getSimpleName() + (root.getMessage() == null ? "" : ", " + detail(root)),
                failure);
    }

    /** A library's message can be long, span lines, and quote users' data. */
    private static String detail(Throwable cause) {
        String message = requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        return Formats.excerpt(message.strip().replaceAll("\\s+", " "), 300);
    }

    /** What the innermost failure says, cut to length. */
    public static String rootMessage(Throwable failure) {
        return Formats.excerpt(String.valueOf(root(failure).getMessage()), 200);
    }

    public static Throwable root(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : root(cause);
    }

    private static @Nullable ThawException fromKafka(Throwable cause) {
        if (cause instanceof TimeoutException) {
            return ThawException.unavailable(
                    "Kafka did not answer in time. Check KAFKA_BOOTSTRAP_SERVERS, that the brokers are up, and"
                            + " whether they need TLS or KAFKA_USER.",
                    cause);
        }
        if (cause instanceof AuthenticationException && TlsTrust.isRefused(cause)) {
            return TlsTrust.refusal("Kafka", "KAFKA_CA_FILE", cause);
        }
        if (cause instanceof AuthenticationException) {
            return ThawException.misconfigured(
                    "Kafka refused the sign-in (" + cause.getMessage() + "). Check KAFKA_USER and KAFKA_PASSWORD,"
                            + " and any sasl and ssl settings under `kafka:`.",
                    cause);
        }
        if (cause instanceof LoginException) {
            return ThawException.misconfigured(
                    "Thaw got no token for Kafka (" + detail(cause)
                            + "). Check KAFKA_USER and KAFKA_PASSWORD, and the sasl settings under `kafka:`.",
                    cause);
        }
        if (cause instanceof PolicyViolationException) {
            return ThawException.misconfigured(
                    "A policy of the Kafka cluster refused a topic (" + detail(cause)
                            + "). `thaw init --print` lists the topics, for its owner to create.",
                    cause);
        }
        if (cause instanceof AuthorizationException) {
            return ThawException.misconfigured(
                    "Kafka denied access (" + cause.getMessage() + "). `thaw init --print` lists the ACLs to grant.",
                    cause);
        }
        if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
            return ThawException.unavailable(
                    "Kafka fenced this instance: it stalled, or another has taken over.", cause);
        }
        if (cause instanceof ConfigException) {
            return ThawException.misconfigured(
                    "Kafka's client refused a setting (" + cause.getMessage() + "). Check KAFKA_BOOTSTRAP_SERVERS and"
                            + " `kafka:`.",
                    cause);
        }
        return null;
    }
}
