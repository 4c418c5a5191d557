package dev.thaw.reconcile.hazard;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.model.Hazard;
import dev.thaw.model.table.Table;
import dev.thaw.protocol.kafka.Durability;
import dev.thaw.protocol.kafka.KafkaClients;
import dev.thaw.protocol.kafka.TopicSpec;
import dev.thaw.protocol.kafka.Topics;
import dev.thaw.protocol.progress.Hazards;
import dev.thaw.protocol.progress.ProgressStore;
import dev.thaw.protocol.progress.TrimFailure;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;

/** Looks for what could make a table lose or miscount rows at the next failure. */
public record HazardFinder(
        ClickHouse clickhouse, KafkaClients kafka, Topics names, PolicyAuditor policies, ViewAuditor views) {
    /**
     * Posts what it finds for the gate.
     *
     * @param newSession for a table whose policies have never been examined
     */
    public void look(Instant now, Supplier<Snowflake> newSession) {
        Durability topics = new Durability(kafka, specs(names, policies.table()));
        policies.store()
                .post(
                        ProgressStore.HAZARDS,
                        new Hazards(
                                now,
                                describe(
                                        Stream.of(
                                                        views.hazards(clickhouse, policies.table(), policies.store()),
                                                        topics.hazards(),
                                                        writtenEarly(kafka, names, policies.table(), policies.store()))
                                                .flatMap(List::stream),
                                        policies,
                                        newSession),
                                remarks(topics.remark(), policies.store(), now)));
    }

    /** Such records are read after all of {@code dual}, so at the cutover they would replace any later writes of their keys. */
    public static List<Hazard> writtenEarly(KafkaClients kafka, Topics names, Table table, ProgressStore store) {
        // In this order, since the forwarder commits its progress before it writes there.
        boolean early = table.partitions() > 0
                && store.get(ProgressStore.FORWARDER).isEmpty()
                && kafka.ends(names.main(), table.partitions(), IsolationLevel.READ_UNCOMMITTED).stream()
                        .anyMatch(end -> end > 0)
                && store.getSettled(ProgressStore.FORWARDER).isEmpty();
        return Hazard.unless(
                !early,
                "A producer has written to " + names.main()
                        + " before the cutover. Neither warehouse has those records, and after the cutover they would"
                        + " replace later writes of their keys. Point it at " + names.dual()
                        + ". Then start the table over, or accept that with `thaw cutover --force`.");
    }

    /** The risks that are allowed: that of the cluster, and topics that are not trimmed. */
    public static List<String> remarks(Optional<String> ofCluster, ProgressStore store, Instant now) {
        Optional<String> untrimmed = store.get(TrimFailure.ENTRY)
                .filter(failure -> now.isBefore(failure.until()))
                .map(TrimFailure::remark);
        return Stream.concat(ofCluster.stream(), untrimmed.stream()).toList();
    }

    /** All the topics that a table depends on. */
    public static List<TopicSpec> specs(Topics names, Table table) {
        return Stream.concat(TopicSpec.shared(names.migration()).stream(), TopicSpec.of(names, table).stream())
                .toList();
    }

    /** These hazards and those of the table's policies, each with its next step. */
    public static List<String> describe(
            Stream<Hazard> hazards, PolicyAuditor policies, Supplier<Snowflake> newSession) {
        List<String> found = new ArrayList<>();
        hazards.forEach(hazard -> found.add(hazard.withNextStep()));
        try {
            found.addAll(policies.problems(newSession));
        } catch (SnowflakeException e) {
            found.add("The table's policies cannot be examined. " + e.getMessage());
        }
        return found;
    }
}
