package dev.thaw.sandbox.kafka;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses the topic settings that Amazon MSK Serverless refuses, which is the strictest of the managed services. */
public final class ServerlessTopicPolicy implements CreateTopicPolicy {
    private static final Set<String> EDITABLE = Set.of(
            "cleanup.policy",
            "compression.type",
            "max.message.bytes",
            "message.timestamp.type",
            "retention.bytes",
            "retention.ms");
    private static final long MAX_MESSAGE_BYTES = 8 << 20;

    @Override
    public void validate(RequestMetadata request) {
        if (request.topic().startsWith("__")) {
            return;
        }
        request.configs().forEach((name, value) -> {
            if (!EDITABLE.contains(name)
                    || (name.equals("max.message.bytes") && Long.parseLong(value) > MAX_MESSAGE_BYTES)) {
                throw new PolicyViolationException("The topic setting " + name + "=" + value + " is not allowed.");
            }
        });
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
