package dev.thaw.protocol.kafka;

import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.TargetName;
import java.util.Map;
import java.util.regex.Pattern;

/** The names of one table's topics. */
public record Topics(String migration, TargetName target) {
    private static final Pattern LEGAL = Pattern.compile("[\\w-]+");

    public String prefix() {
        return migration + "." + legal(target.database()) + "." + legal(target.table());
    }

    private static String legal(String name) {
        return LEGAL.matcher(name).matches() ? name : Identifiers.ascii(name);
    }

    public static String control(String migration) {
        return migration + ".control";
    }

    /** What the bridge, the prober and the topology tell the monitor. */
    public static String parity(String migration) {
        return migration + ".parity";
    }

    /** Decisions about records that no role may take alone. */
    public static String rulings(String migration) {
        return migration + ".rulings";
    }

    /** What the monitor concludes, compacted by table. */
    public static String verdicts(String migration) {
        return migration + ".verdicts";
    }

    /** Where the table's files go in a stage. The topic's id keeps two deployments with the same names apart. */
    public String stageFolder(Map<String, String> topicIds) {
        return "thaw/" + prefix() + "." + topicIds.getOrDefault(backlog(), "") + "/";
    }

    public String dual() {
        return prefix() + ".dual";
    }

    public String main() {
        return prefix() + ".main";
    }

    public String backlog() {
        return prefix() + ".backlog";
    }

    public String deadLetter() {
        return prefix() + ".dead-letter";
    }

    /** Each role's progress and health, compacted by role. */
    public String state() {
        return prefix() + ".state";
    }
}
