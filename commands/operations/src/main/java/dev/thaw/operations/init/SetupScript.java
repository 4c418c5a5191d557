package dev.thaw.operations.init;

import static java.util.stream.Collectors.joining;

import dev.thaw.clickhouse.ServerVersion;
import dev.thaw.clickhouse.schema.ClickHouseGrants;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.Writers;
import dev.thaw.operations.Context;
import dev.thaw.protocol.progress.PolicyAudit;
import dev.thaw.snowflake.SnowflakeGrants;
import dev.thaw.snowflake.SourceFacts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code init --print}: the steps as a script for someone else to apply, with the rights that Thaw needs. */
record SetupScript(Context context, TopicCreator topics, ServerVersion version) {
    private static final String FUTURE_GRANTS = """
            -- The grants on FUTURE objects outlast a job that replaces or swaps one, as dbt does. Snowflake ignores a database's
            -- future grants, for every role, in a schema that has its own: if you use those, grant these IN DATABASE instead.
            """;

    String text(List<Steps> all) {
        List<Table> defined = all.stream().map(Steps::table).toList();
        Map<Table, SourceFacts.Kind> kinds = new LinkedHashMap<>();
        all.forEach(steps -> kinds.put(steps.table(), steps.facts().kind()));
        boolean mirrors = defined.stream().anyMatch(table -> table.writers() == Writers.SNOWFLAKE);
        Stream<String> commands = Stream.concat(
                        TopicPlan.shared(context.config()).stream(),
                        defined.stream().flatMap(table -> TopicPlan.of(context.config(), table).stream()))
                .map(topics::fit)
                .map(TopicPlan::createCommand);
        return String.join(
                "\n\n",
                "-- Snowflake, as the tables' owner",
                script(all.stream().flatMap(steps -> steps.snowflake().stream())),
                (mirrors ? FUTURE_GRANTS : "")
                        + script(SnowflakeGrants.statements(context.environment(), context.name(), kinds).stream()),
                script(all.stream()
                        .flatMap(steps -> Stream.ofNullable(steps.config().stage()))
                        .distinct()
                        .map(stage -> SnowflakeGrants.onStage(context.environment(), stage))),
                all.stream().anyMatch(steps -> steps.clickhouse().renames())
                        ? "-- ClickHouse. " + TargetSteps.STOP_FIRST
                        : "-- ClickHouse",
                script(all.stream().flatMap(steps -> steps.clickhouse().all())),
                script(Stream.concat(
                        ClickHouseGrants.statements(context.environment(), version, defined).stream(),
                        all.stream()
                                .filter(steps -> steps.config().stage() != null)
                                .limit(1)
                                .map(steps -> ClickHouseGrants.forStage(context.environment())))),
                "-- Only `thaw rebuild` needs these, so they can wait until then.\n"
                        + script(ClickHouseGrants.forRebuild(context.environment(), version, defined).stream()),
                "# Kafka",
                commands.collect(joining("\n")),
                String.join(
                        "\n",
                        Acls.commands(
                                context.name(),
                                defined,
                                all.stream()
                                        .flatMap(steps ->
                                                Stream.ofNullable(steps.config().topic()))
                                        .toList())),
                "# Then run `thaw init`, which registers the schemas and records the tables. So that it sees every policy,"
                        + "\n# run it with a Snowflake role that also has " + String.join(", ", PolicyAudit.PRIVILEGES)
                        + ".");
    }

    private static String script(Stream<String> statements) {
        return statements.map(statement -> statement + ";").collect(joining("\n"));
    }
}
