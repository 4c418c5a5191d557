package dev.thaw.cli;

import dev.thaw.core.ThawException;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.TableConfig;
import dev.thaw.operations.Context;
import dev.thaw.queries.advise.Advice;
import dev.thaw.queries.advise.Advisor;
import dev.thaw.queries.sql.Script;
import dev.thaw.queries.sql.SqlRunner;
import dev.thaw.snowflake.Snowflake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "advise", description = "Suggests a table's sorting key, and measures the candidates on a sample.")
final class AdviseCommand extends ReportCommand {
    @Parameters(paramLabel = "TABLE", description = "A table of the config, or any as DATABASE.SCHEMA.TABLE.")
    private String table = "";

    @Option(
            names = "--queries",
            paramLabel = "FILE",
            description = "Snowflake queries, each ended by a semicolon. Default: the account's history.")
    private @Nullable Path queries;

    @Option(names = "--sample", paramLabel = "ROWS", description = "About how many rows to load. Default: 1000000.")
    private int sample = 1_000_000;

    @Option(
            names = "--database",
            paramLabel = "NAME",
            description = "Where in ClickHouse the scratch tables go. Default: default.")
    private String database = "default";

    @Override
    int run() {
        if (sample < 1_000 || sample > 50_000_000) {
            throw ThawException.misconfigured("--sample must be from 1000 to 50000000.");
        }
        Optional<TableConfig> configured = configured();
        configured.ifPresent(this::requireSkipHolds);
        Advisor.Request request = new Advisor.Request(
                configured.map(TableConfig::source).orElseGet(() -> SourceName.parse(table)),
                configured.map(TableConfig::key).orElse(List.of()),
                configured.map(TableConfig::orderBy).orElse(List.of()),
                columns ->
                        configured.map(config -> config.skippedAmong(columns)).orElse(List.of()),
                queries == null ? null : Script.statements(SqlRunner.read(queries)),
                sample,
                database);
        try (Shutdown shutdown = new Shutdown()) {
            shutdown.abortOnSignal();
            Advice advice = Advisor.advise(environment(), request, this::say);
            report(advice, advice.lines());
            return advice.trial() == null ? ThawException.Kind.UNAVAILABLE.exitCode() : 0;
        }
    }

    /** The sample goes into ClickHouse. Without Kafka there is no migration that could know of earlier names. */
    private void requireSkipHolds(TableConfig config) {
        boolean hasKafka = environment().find("KAFKA_BOOTSTRAP_SERVERS").isPresent()
                || thaw.config().kafka().containsKey("bootstrap.servers");
        if (!hasKafka || config.columns().values().stream().noneMatch(TableConfig.ColumnConfig::skip)) {
            return;
        }
        try (Context context = thaw.connect();
                Snowflake snowflake = context.snowflake("advise")) {
            Optional.ofNullable(context.controlLog().tables(Duration.ZERO).get(config.target()))
                    .filter(control -> control.authority().underWay())
                    .ifPresent(control -> context.skipGuard(snowflake, control).require());
        }
    }

    /** A full name needs no config. */
    private Optional<TableConfig> configured() {
        SourceName source;
        try {
            source = SourceName.parse(table);
        } catch (IllegalArgumentException notAFullName) {
            if (!thaw.hasConfig()) {
                throw ThawException.misconfigured(
                        "Name the table as DATABASE.SCHEMA.TABLE, or give its config with -c.");
            }
            return Optional.of(thaw.config().select(List.of(table)).get(0));
        }
        return thaw.hasConfig()
                ? thaw.config().tables().stream()
                        .filter(each -> each.source().equals(source))
                        .findAny()
                : Optional.empty();
    }
}
