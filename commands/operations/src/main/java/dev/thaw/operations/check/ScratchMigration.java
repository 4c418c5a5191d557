package dev.thaw.operations.check;

import dev.thaw.clickhouse.ClickHouse;
import dev.thaw.clickhouse.schema.ScratchTarget;
import dev.thaw.core.config.Environment;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.Context;
import dev.thaw.operations.KafkaRemoval;
import dev.thaw.runtime.config.Config;
import dev.thaw.snowflake.ScratchObjects;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.Stage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** A migration of one table of every type, under names that nothing else has. It is made beside the first table of a config. */
final class ScratchMigration {
    static final String KEY = "ID";

    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private final Context context;
    private final TableConfig table;

    ScratchMigration(Context real, TableConfig beside) {
        String id = UUID.randomUUID().toString().substring(0, 8);
        String name = "thaw_rehearsal_" + id;
        table = new TableConfig(
                beside.source().sibling(name.toUpperCase(Locale.ROOT)),
                beside.target().sibling(name),
                null,
                List.of(KEY),
                null,
                Writers.KAFKA,
                List.of(),
                null,
                Map.of(),
                List.of(),
                List.of(),
                List.of(),
                Map.of(),
                false,
                null,
                null,
                beside.stage());
        // A running Thaw may have the port.
        Map<String, String> variables = new HashMap<>(real.environment().variables());
        variables.keySet().removeIf(variable -> variable.startsWith("THAW_HTTP_"));
        // The ACLs for the real migration's name cover this one.
        Config config = real.config().forTrial(real.name() + ".rehearsal-" + id, table, INTERVAL);
        context = Context.open(real.configFile(), config, new Environment(variables), real.progress());
    }

    Context context() {
        return context;
    }

    TableConfig table() {
        return table;
    }

    /** How the paths of its files in a stage begin. */
    String folder() {
        return "thaw/" + context.name() + ".";
    }

    /** Tries each service, whatever became of the others. */
    void remove(Checklist list) {
        String prefix = context.name() + ".";
        Predicate<String> isOwn = name -> name.startsWith(prefix);
        remove(list, "Snowflake", "the objects with " + table.source().table() + " in their names", () -> {
            try (Snowflake snowflake = context.snowflake("rehearsal")) {
                new ScratchObjects(snowflake, table.source()).dropAll();
                Optional.ofNullable(table.stage()).ifPresent(stage -> new Stage(snowflake, stage).remove(folder()));
            }
        });
        remove(list, "ClickHouse", table.target().toString(), () -> {
            try (ClickHouse clickhouse = context.clickhouse("rehearsal")) {
                new ScratchTarget(clickhouse, table.target(), context.config().cluster()).drop(table.readersView());
            }
        });
        remove(
                list,
                "Schema registry",
                "the subjects " + prefix + "*",
                () -> context.registry().deleteSubjects(isOwn));
        remove(
                list,
                "Kafka",
                "the topics " + prefix + "*",
                () -> new KafkaRemoval(context.kafka().admin()).deleteTopics(isOwn));
        remove(
                list,
                "Kafka",
                "the groups " + prefix + "*",
                () -> new KafkaRemoval(context.kafka().admin()).deleteGroups(isOwn));
        context.close();
    }

    private static void remove(Checklist list, String service, String what, Runnable removal) {
        list.check(service, "removing " + what, () -> {
            removal.run();
            return List.of();
        });
    }
}
