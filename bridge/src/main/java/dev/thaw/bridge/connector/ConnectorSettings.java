package dev.thaw.bridge.connector;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.apache.kafka.common.config.ConfigDef.Type.PASSWORD;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import dev.thaw.bridge.source.ReadPlan;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.model.table.CatalogColumn;
import dev.thaw.model.table.Column;
import dev.thaw.model.table.Definition;
import dev.thaw.model.table.Identifiers;
import dev.thaw.model.table.SourceName;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TableConfig.ColumnConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.snowflake.Catalog;
import dev.thaw.snowflake.Snowflake;
import dev.thaw.snowflake.SnowflakeSql;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The connector's settings. They are taken as they are, since Connect would trim a password or a quoted name. */
record ConnectorSettings(Map<String, String> values) {
    /** The variable of the environment that each setting stands for. Names end so that Debezium's log hides secrets. */
    private static final Map<String, String> LOGIN = new TreeMap<>(Map.ofEntries(
            entry("snowflake.url", "SNOWFLAKE_URL"),
            entry("snowflake.org", "SNOWFLAKE_ORG"),
            entry("snowflake.account", "SNOWFLAKE_ACCOUNT"),
            entry("snowflake.user", "SNOWFLAKE_USER"),
            entry("snowflake.role", "SNOWFLAKE_ROLE"),
            entry("snowflake.warehouse", "SNOWFLAKE_WAREHOUSE"),
            entry("snowflake.password", "SNOWFLAKE_PASSWORD"),
            entry("snowflake.token.secret", "SNOWFLAKE_TOKEN"),
            entry("snowflake.token.path", "SNOWFLAKE_TOKEN_PATH"),
            entry("snowflake.authenticator", "SNOWFLAKE_AUTHENTICATOR"),
            entry("snowflake.oauth.url", "SNOWFLAKE_OAUTH_TOKEN_URL"),
            entry("snowflake.oauth.client", "SNOWFLAKE_OAUTH_CLIENT_ID"),
            entry("snowflake.oauth.secret", "SNOWFLAKE_OAUTH_CLIENT_SECRET"),
            entry("snowflake.oauth.scope", "SNOWFLAKE_OAUTH_SCOPE"),
            entry("snowflake.key.path", "SNOWFLAKE_PRIVATE_KEY_PATH"),
            entry("snowflake.key.password", "SNOWFLAKE_PRIVATE_KEY_PASSPHRASE")));

    /** The name of the bridge's engine. The bridge lends its session, and commits the offsets with its rows. */
    private static final String EMBEDDED = "thaw.embedded";

    private static final Pattern COLUMN = Pattern.compile("(\"(?:[^\"]|\"\")++\"|[\\w$]++)(?: (.+?)( NOT NULL)?)?");

    static ConfigDef definition() {
        ConfigDef all = new ConfigDef();
        Object required = ConfigDef.NO_DEFAULT_VALUE;
        define(all, "table", required, "The table, as DATABASE.SCHEMA.TABLE.");
        define(all, "key", "", "The columns that identify a row, with commas between them. Default: none.");
        define(all, "skip", "", "The columns that are never read.");
        define(
                all,
                "skip.confirmed",
                null,
                "The time up to which DDL is known to have given no skipped column another name.");
        define(all, "topic", required, "For the changes. Windows begin and end in <topic>.transaction.");
        define(all, "interval", "10s", "The time between two windows.");
        define(all, "settle", "2s", "How far a window stays behind Snowflake's clock.");
        define(all, "columns", null, "The columns to expect, as in CREATE TABLE. Default: those at the start.");
        define(all, "position.table", null, "Where Thaw's Snowflake sink keeps its positions.");
        define(all, "query.tag", "connector", "Follows thaw: in the tag of each query.");
        LOGIN.forEach((name, variable) -> define(all, name, null, "As " + variable + "."));
        String onGap = "What to do if Snowflake cannot say what has changed.";
        return all.define("on.gap", STRING, "fail", ConfigDef.ValidString.in("fail", "report"), Importance.LOW, onGap);
    }

    private static void define(ConfigDef all, String name, @Nullable Object byDefault, String meaning) {
        all.define(name, name.matches(".*(password|secret)") ? PASSWORD : STRING, byDefault, Importance.HIGH, meaning);
    }

    /** The settings with which the connector reads a table of a migration. */
    static Map<String, String> of(ReadPlan plan, @Nullable SourceName positions, String engine) {
        Map<String, String> values = new HashMap<>();
        Table table = plan.table();
        values.put("table", SnowflakeSql.name(table.source()));
        values.put("key", table.hasKey() ? SnowflakeSql.list(table.identityColumns(), SnowflakeSql::name) : "");
        values.put("skip", table.skipped().stream().map(Identifiers::quote).collect(joining(", ")));
        values.put("skip.confirmed", plan.skipConfirmed().toString());
        Function<Column, String> declared = column ->
                SnowflakeSql.name(column) + " " + column.sourceType() + (column.nullable() ? "" : " NOT NULL");
        values.put("columns", SnowflakeSql.list(table.sourceColumns(), declared));
        Optional.ofNullable(positions).ifPresent(name -> values.put("position.table", SnowflakeSql.name(name)));
        // The bridge sets the pace itself, and deals with gaps.
        values.putAll(Map.of("topic", "changes", "interval", "0", "on.gap", "report", EMBEDDED, engine));
        values.put("settle", plan.settle().toSeconds() + "s" + plan.settle().toMillisPart() + "ms");
        return values;
    }

    String text(String name) {
        return Optional.ofNullable(values.get(name)).orElseGet(() ->
                (String) requireNonNull(definition().defaultValues().get(name), name));
    }

    Optional<String> bridgeEngine() {
        return Optional.ofNullable(values.get(EMBEDDED));
    }

    Duration duration(String name) {
        return Formats.parseDuration(text(name));
    }

    @Nullable
    SourceName positions() {
        return values.containsKey("position.table") ? SourceName.parse(text("position.table")) : null;
    }

    Optional<Instant> skipConfirmed() {
        try {
            return Optional.ofNullable(values.get("skip.confirmed")).map(Instant::parse);
        } catch (DateTimeException e) {
            throw new ConfigException(
                    "skip.confirmed", text("skip.confirmed"), "Write a time such as 2026-01-31T12:00:00.250Z.");
        }
    }

    Environment login() {
        return new Environment(LOGIN.keySet().stream()
                .filter(name -> values.get(name) != null)
                .collect(toMap(LOGIN::get, values::get)));
    }

    /** Only the Snowflake side of the result means anything. */
    Table table(Snowflake session) {
        SourceName source = SourceName.parse(text("table"));
        List<CatalogColumn> described = values.containsKey("columns")
                ? Stream.concat(columns("columns").stream(), columns("skip").stream())
                        .toList()
                : new Catalog(session, source).columns();
        Map<String, ColumnConfig> settings = new HashMap<>();
        described.forEach(
                column -> settings.put(Identifiers.quote(column.name()), ColumnConfig.named("c" + settings.size())));
        columns("skip").forEach(column -> settings.put(Identifiers.quote(column.name()), ColumnConfig.SKIPPED));
        List<String> key = columns("key").stream()
                .map(column -> Identifiers.quote(column.name()))
                .toList();
        return new Definition(
                        TableConfig.of(source, new TargetName("", ""), Writers.SNOWFLAKE, key, settings), described)
                .draft();
    }

    private List<CatalogColumn> columns(String setting) {
        List<CatalogColumn> columns = new ArrayList<>();
        for (String declared : Identifiers.splitList(text(setting))) {
            Matcher column = COLUMN.matcher(declared);
            if (!column.matches()) {
                throw new ConfigException(setting, text(setting), "List columns with commas between them.");
            }
            columns.add(CatalogColumn.of(
                    Identifiers.resolve(column.group(1)), String.valueOf(column.group(2)), column.group(3) == null));
        }
        return columns;
    }
}
