package dev.thaw.integration;

import dev.thaw.model.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** A SCRAM user of the secured sandbox's broker. */
record KafkaUser(String name, String password) {
    /** Creates the user, with the ACLs that the script's {@code kafka-acls} lines give to the variable of its name. */
    void create(Admin admin, String script) {
        List<AclBinding> acls = new ArrayList<>();
        script.lines().filter(line -> line.contains("User:$" + name)).forEach(line -> {
            for (ResourceType type : List.of(ResourceType.TOPIC, ResourceType.GROUP, ResourceType.TRANSACTIONAL_ID)) {
                values(line, type.name().replace('_', '-'))
                        .forEach(resource -> values(line, "operation")
                                .forEach(operation -> acls.add(new AclBinding(
                                        new ResourcePattern(type, resource, PatternType.PREFIXED),
                                        new AccessControlEntry(
                                                "User:" + name,
                                                "*",
                                                AclOperation.fromString(operation.replaceAll("\\B[A-Z]", "_$0")),
                                                AclPermissionType.ALLOW)))));
            }
        });
        Waiting.result(admin.createAcls(acls).all());
        Waiting.result(admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        name, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), password)))
                .all());
    }

    private static Stream<String> values(String line, String option) {
        return Pattern.compile("(?i)--" + option + " (\\S+)")
                .matcher(line)
                .results()
                .map(match -> match.group(1));
    }
}
