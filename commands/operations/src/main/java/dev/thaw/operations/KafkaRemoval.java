package dev.thaw.operations;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.thaw.model.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DeleteTopicsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;

/** Deletes topics and consumer groups. Those that are gone already are passed over. */
public record KafkaRemoval(Admin admin) {
    /** A cluster's quota counts deleted partitions too. */
    private static final Duration FOR_TOPICS = Duration.ofMinutes(6);

    private static final Duration TO_SPREAD = Duration.ofSeconds(30);

    /** The member of a process that was killed stays in its group until its session has run out. */
    private static final Duration TO_LEAVE = Duration.ofSeconds(25);

    /** Returns their names, in order. */
    public List<String> deleteTopics(Predicate<String> chosen) {
        List<String> topics = topics(chosen);
        Waiting.result(admin.deleteTopics(topics, new DeleteTopicsOptions().timeoutMs((int) FOR_TOPICS.toMillis()))
                .all());
        // The controller answers before the brokers know, and the next command would still find the topics.
        Set<String> deleted = Set.copyOf(topics);
        Waiting.until(TO_SPREAD, () -> topics(deleted::contains).isEmpty());
        return topics;
    }

    private List<String> topics(Predicate<String> chosen) {
        return Waiting.result(admin.listTopics().names()).stream()
                .filter(chosen)
                .sorted()
                .toList();
    }

    /** Returns their names, in order. */
    public List<String> deleteGroups(Predicate<String> chosen) {
        List<String> groups = groups(chosen);
        RetryPolicy<Object> untilEmpty = RetryPolicy.builder()
                .handle(GroupNotEmptyException.class, GroupIdNotFoundException.class)
                .withDelay(Duration.ofSeconds(1))
                .withMaxRetries(-1)
                .withMaxDuration(TO_LEAVE)
                .build();
        Failsafe.with(untilEmpty)
                .run(() -> Waiting.result(
                        admin.deleteConsumerGroups(groups(chosen)).all()));
        return groups;
    }

    /** Waits until no member of these groups is of a kind. Returns false if one stays. */
    public boolean awaitNoMember(Predicate<String> groups, Predicate<MemberDescription> kind) {
        return Waiting.until(
                TO_LEAVE,
                () -> Waiting.result(
                                admin.describeConsumerGroups(groups(groups)).all())
                        .values()
                        .stream()
                        .noneMatch(group -> group.groupState() == GroupState.PREPARING_REBALANCE
                                || group.groupState() == GroupState.COMPLETING_REBALANCE
                                || group.members().stream().anyMatch(kind)));
    }

    private List<String> groups(Predicate<String> chosen) {
        return Waiting.result(admin.listGroups().all()).stream()
                .map(GroupListing::groupId)
                .filter(chosen)
                .sorted()
                .toList();
    }
}
