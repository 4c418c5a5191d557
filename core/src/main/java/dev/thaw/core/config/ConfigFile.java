package dev.thaw.core.config;

import static java.util.Objects.requireNonNull;

import dev.thaw.core.config.TableConfig.ColumnConfig;
import dev.thaw.core.table.SourceName;
import dev.thaw.core.table.TargetName;
import dev.thaw.core.table.Writers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code thaw.yaml}. Each setting's default and check are here. */
public final class ConfigFile {
    private static final int MAX_TABLES = 200;

    private ConfigFile() {}

    public static Config read(Path file, Environment environment) {
        Section root = Section.read(file, environment)
                .allow(
                        "name",
                        "tables",
                        "gate",
                        "interval",
                        "settle",
                        "partitions",
                        "backfillRate",
                        "policyCheck",
                        "http",
                        "hooks",
                        "kafka");
        Section gate = root.section("gate").allow("maxLag", "stableFor", "quietFor", "suites");
        Section http = root.section("http").allow("host", "port", "token");
        Section hooks = root.section("hooks").allow("beforeCutover", "afterCutover");
        Section kafka = root.section("kafka");
        Duration interval = root.duration("interval", Duration.ofSeconds(10));
        Duration settle = root.duration("settle", Duration.ofSeconds(2));
        return new Config(
                requireNonNull(file.toAbsolutePath().getParent()),
                root.parse("name", ConfigFile::name),
                tables(root),
                new Config.GateLimits(
                        gate.duration("maxLag", Config.defaultMaxLag(interval, settle)),
                        gate.duration("stableFor", Duration.ofMinutes(5)),
                        gate.duration("quietFor", Duration.ofHours(25))),
                gate.texts("suites").stream().map(file::resolveSibling).toList(),
                interval,
                settle,
                root.integer("partitions", 4, 1, 256),
                root.integer("backfillRate", 0, 0, 999_999_999),
                root.has("policyCheck")
                        ? root.parse("policyCheck", ConfigFile::policyCheck)
                        : Config.PolicyCheck.REQUIRED,
                new Config.Http(
                        http.findText("host").orElse("127.0.0.1"),
                        http.integer("port", 8428, 0, 65_535),
                        http.findText("token").map(Secret::new).orElse(null)),
                new Config.Hooks(hooks.verbatim("beforeCutover"), hooks.verbatim("afterCutover")),
                KafkaProperties.read(kafka));
    }

    private static String name(String name) {
        if (!name.matches("[A-Za-z0-9_-]{1,50}")) {
            throw new IllegalArgumentException(
                    "it starts every topic's name, so use up to 50 letters, digits, - and _.");
        }
        return name;
    }

    private static Config.PolicyCheck policyCheck(String text) {
        return switch (text) {
            case "required" -> Config.PolicyCheck.REQUIRED;
            case "waived" -> Config.PolicyCheck.WAIVED;
            default -> throw new IllegalArgumentException("write required or waived.");
        };
    }

    private static List<TableConfig> tables(Section root) {
        List<TableConfig> tables = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        for (Section section : root.sections("tables")) {
            TableConfig table = table(section);
            if (!seen.add(table.source())) {
                throw section.error("source", "is listed twice. Remove one.");
            }
            if (!seen.add(table.target())) {
                throw section.error("target", "is the target of another table too. Give each its own.");
            }
            tables.add(table);
        }
        if (tables.isEmpty() || tables.size() > MAX_TABLES) {
            throw root.error(
                    "tables", "must list from 1 to " + MAX_TABLES + " tables. `thaw plan TABLE` prints an entry.");
        }
        return List.copyOf(tables);
    }

    private static TableConfig table(Section table) {
        table.allow(
                "source",
                "target",
                "key",
                "time",
                "writers",
                "orderBy",
                "partitionBy",
                "columns",
                "ignoreFields",
                "exemptPolicies",
                "inexactJson");
        if (table.texts("key").isEmpty()) {
            throw table.error("key", "is missing. List the columns that identify a row.");
        }
        Section columns = table.section("columns");
        Map<String, ColumnConfig> overrides = new LinkedHashMap<>();
        for (String name : columns.keys()) {
            Section column = columns.section(name).allow("name", "type");
            overrides.put(
                    name,
                    new ColumnConfig(
                            column.findText("name").orElse(null),
                            column.findText("type").orElse(null)));
        }
        return new TableConfig(
                table.parse("source", SourceName::parse),
                table.parse("target", TargetName::parse),
                table.texts("key"),
                table.findText("time").orElse(null),
                table.has("writers") ? table.parse("writers", Writers::parse) : Writers.KAFKA,
                table.texts("orderBy"),
                table.findText("partitionBy").orElse(null),
                overrides,
                table.texts("ignoreFields"),
                table.texts("exemptPolicies"),
                table.texts("inexactJson"));
    }
}
