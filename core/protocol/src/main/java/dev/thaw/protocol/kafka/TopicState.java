package dev.thaw.protocol.kafka;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.Hazard;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A topic as the brokers describe it, and the pure decision whether it can lose records.
 *
 * @param replicas the brokers of each partition, whether they are up or not
 */
record TopicState(TopicSpec spec, List<List<Integer>> replicas, Map<String, String> settings) {
    static final String MIN_IN_SYNC = "min.insync.replicas";
    static final String UNCLEAN_ELECTION = "unclean.leader.election.enable";
    static final int SAFE_REPLICAS = 3;

    private static final String SERVERS = " --bootstrap-server \"$KAFKA_BOOTSTRAP_SERVERS\"";

    /** @param brokers those that are up */
    List<Hazard> hazards(List<Integer> brokers) {
        List<Hazard> hazards = new ArrayList<>();
        spec.retention().requiredSettings().forEach((name, wanted) -> {
            if (!wanted.equals(settings.get(name))) {
                hazards.add(setting(name, wanted, "Kafka may drop what Thaw still needs"));
            }
        });
        if (isOnOnlyBroker(brokers)) {
            return hazards;
        }
        if (replicas.stream().anyMatch(partition -> partition.size() < 2)) {
            hazards.add(new Hazard(
                    spec.name() + " has a replication factor of 1, so its records are lost with one broker's disk.",
                    brokers.size() < 2 ? null : reassignment(brokers)));
        }
        saferSettings(settings)
                .forEach((name, wanted) -> hazards.add(setting(name, wanted, "Kafka can lose acknowledged writes")));
        return hazards;
    }

    /** Kafka lists only the brokers that are up, so the replicas tell a single broker from the last one standing. */
    boolean isOnOnlyBroker(List<Integer> brokers) {
        return brokers.size() == 1 && replicas.stream().allMatch(brokers::equals);
    }

    /** The settings to change, so that an acknowledged write survives the loss of any one broker. */
    static Map<String, String> saferSettings(Map<String, String> settings) {
        Map<String, String> safer = new TreeMap<>();
        // Redpanda has neither setting: it acknowledges a write once a majority has it, and only those can lead.
        if (settings.keySet().stream().anyMatch(name -> name.startsWith("redpanda."))) {
            return safer;
        }
        if (Integer.parseInt(settings.getOrDefault(MIN_IN_SYNC, "0")) < 2) {
            safer.put(MIN_IN_SYNC, "2");
        }
        if (!"false".equalsIgnoreCase(settings.get(UNCLEAN_ELECTION))) {
            safer.put(UNCLEAN_ELECTION, "false");
        }
        return safer;
    }

    private Hazard setting(String name, String wanted, String consequence) {
        String actual = settings.get(name);
        return new Hazard(
                actual == null
                        ? "Kafka does not show " + name + " of " + spec.name() + ". Unless it is " + wanted + ", "
                                + consequence + "."
                        : spec.name() + " has " + name + "=" + actual + ", so " + consequence + ".",
                "kafka-configs" + SERVERS + " --alter --topic " + spec.name() + " --add-config " + name + "=" + wanted);
    }

    /** Keeps each partition where it is, and adds replicas, spread over the other brokers. */
    private String reassignment(List<Integer> brokers) {
        StringJoiner partitions = new StringJoiner(",");
        for (int partition = 0; partition < replicas.size(); partition++) {
            List<Integer> others = new ArrayList<>(brokers);
            Collections.rotate(others, -partition);
            List<Integer> present = replicas.get(partition);
            String wanted = Stream.concat(present.stream(), others.stream())
                    .distinct()
                    .limit(Math.max(SAFE_REPLICAS, present.size()))
                    .map(String::valueOf)
                    .collect(joining(","));
            partitions.add(
                    "{\"topic\":\"%s\",\"partition\":%s,\"replicas\":[%s]}".formatted(spec.name(), partition, wanted));
        }
        return "echo '{\"version\":1,\"partitions\":[" + partitions + "]}' > replicas.json && kafka-reassign-partitions"
                + SERVERS + " --execute --reassignment-json-file replicas.json";
    }
}
