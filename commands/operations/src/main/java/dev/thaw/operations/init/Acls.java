package dev.thaw.operations.init;

import static java.util.stream.Collectors.joining;

import dev.thaw.model.table.Table;
import dev.thaw.model.table.TopicConfig;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.kafka.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The Kafka ACLs that Thaw and its producers need. Each of Thaw's own topics, groups and transactional ids starts with the name. */
final class Acls {
    private static final String ADD =
            "kafka-acls --bootstrap-server \"$KAFKA_BOOTSTRAP_SERVERS\" --add --resource-pattern-type prefixed --allow-principal ";

    private Acls() {}

    static List<String> commands(String migration, List<Table> tables, List<TopicConfig> fed) {
        String thaw = ADD + "\"User:$THAW_USER\"";
        String producer = ADD + "\"User:$PRODUCER_USER\"";
        String prefix = migration + ".";
        List<String> commands = new ArrayList<>(List.of(
                thaw + " --topic " + prefix
                        + operations(
                                "Create", "Delete", "Read", "Write", "Describe", "DescribeConfigs", "AlterConfigs"),
                thaw + " --group " + prefix + operations("Read", "Describe", "Delete"),
                thaw + " --transactional-id " + prefix + operations("Write", "Describe")));
        for (Table table : tables) {
            Topics topics = new Topics(migration, table.target());
            if (table.writers() == Writers.KAFKA) {
                commands.add(producer + " --topic " + topics.dual() + " --topic " + topics.main()
                        + operations("Write", "Describe"));
                commands.add(producer + " --topic " + Topics.control(migration) + " --topic " + topics.state()
                        + operations("Read", "Describe"));
            }
        }
        for (TopicConfig topic : fed) {
            String literal = thaw.replace("prefixed", "literal");
            commands.add(literal + " --topic " + topic.name() + operations("Read", "Describe"));
            if (topic.start().group() != null) {
                commands.add(literal + " --group '" + topic.start().group().replace("'", "'\\''") + "'"
                        + operations("Describe"));
            } else if (topic.start().from() == TopicConfig.From.CONNECTOR) {
                commands.add(thaw + " --group connect-" + operations("Describe"));
            }
        }
        return commands;
    }

    private static String operations(String... names) {
        return Stream.of(names).map(name -> " --operation " + name).collect(joining());
    }
}
