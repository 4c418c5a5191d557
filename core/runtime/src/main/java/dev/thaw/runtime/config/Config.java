package dev.thaw.runtime.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.thaw.core.ThawException;
import dev.thaw.core.config.Environment;
import dev.thaw.model.Formats;
import dev.thaw.model.Secret;
import dev.thaw.model.control.GateLimits;
import dev.thaw.model.table.PolicyRules;
import dev.thaw.model.table.Table;
import dev.thaw.model.table.TableConfig;
import dev.thaw.model.table.TargetName;
import dev.thaw.model.table.Writers;
import dev.thaw.protocol.kafka.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A migration's settings, as in {@code thaw.yaml}, with their defaults.
 *
 * @param interval the time between checkpoints, and between the commits of the Snowflake sink
 * @param insertInterval the time between inserts into ClickHouse, unless a batch is full sooner
 * @param insertThreads in how many inserts at once a large batch goes
 * @param settle how far a checkpoint stays behind Snowflake's clock, so that reads at it are repeatable
 * @param backfillRate rows per second and table, or 0 for no limit
 * @param splitRows the fewest rows that make a split of a snapshot
 * @param trimEvery the time between two trims of Thaw's topics, or zero for none
 * @param lanes how many tables each role of a process works on at a time
 */
public record Config(
        String name,
        @Nullable String cluster,
        List<TableConfig> tables,
        @JsonProperty("gate") GateSettings gateSettings,
        @JsonProperty(defaultValue = "10s") Duration interval,
        @JsonProperty(defaultValue = "1s") Duration insertInterval,

        @Settings.Range(min = 1, max = 8) @Nullable Integer insertThreads,

        @JsonProperty(defaultValue = "2s") Duration settle,

        @JsonProperty(defaultValue = "4") @Settings.Range(min = 1, max = 256)
        int partitions,

        @JsonProperty(defaultValue = "0") @Settings.Range(min = 0, max = 999_999_999)
        int backfillRate,

        @JsonProperty(defaultValue = "500000") @Settings.Range(min = 1, max = 999_999_999)
        int splitRows,

        @JsonProperty(defaultValue = "10m") Duration trimEvery,
        @Settings.Range(min = 1, max = MAX_TABLES) @Nullable Integer lanes,
        @JsonProperty(defaultValue = "required") PolicyCheck policyCheck,
        Http http,
        Hooks hooks,
        Map<String, String> kafka) {
    public static final int MAX_TABLES = 2_000;

    private static final int FEWEST_LANES = 3;
    private static final int MOST_LANES = 32;
    private static final int LAST_PORT = 65_535;

    /** @param suites files of checks that have to pass at a cutover, relative to the config */
    public record GateSettings(
            @Nullable Duration maxLag,
            @JsonProperty(defaultValue = "5m") Duration stableFor,
            @JsonProperty(defaultValue = "25h") Duration quietFor,
            List<String> suites) {}

    /** Whether a role that sees every policy must have examined each table. */
    public enum PolicyCheck {
        REQUIRED,
        WAIVED;

        static PolicyCheck parse(String text) {
            if (!text.matches("required|waived")) {
                throw new IllegalArgumentException("write required or waived.");
            }
            return valueOf(text.toUpperCase(Locale.ROOT));
        }
    }

    public record Http(
            @JsonProperty(defaultValue = "127.0.0.1") String host,

            @JsonProperty(defaultValue = "8428") @Settings.Range(min = 0, max = LAST_PORT)
            int port,

            @Nullable Secret token) {
        /** Processes share a config but not an address, so the environment can override it. */
        public Http in(Environment environment) {
            String ownPort = environment.find("THAW_HTTP_PORT").orElse(Integer.toString(port));
            if (!ownPort.matches("\\d{1,5}") || Integer.parseInt(ownPort) > LAST_PORT) {
                throw ThawException.misconfigured(
                        "THAW_HTTP_PORT must be a number up to " + LAST_PORT + ". With 0, Thaw picks a free port.");
            }
            Secret ownToken =
                    environment.find("THAW_HTTP_TOKEN").map(Secret::new).orElse(token);
            return new Http(environment.find("THAW_HTTP_HOST").orElse(host), Integer.parseInt(ownPort), ownToken);
        }
    }

    /** Shell commands. */
    public record Hooks(
            @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> beforeCutover,

            @JsonDeserialize(contentUsing = Scalar.Verbatim.class)
            List<String> afterCutover) {}

    public static Config read(Path file, Environment environment) {
        Settings root = new Settings(file, environment);
        Config config = root.read(Config.class);
        if (!config.name.matches("[A-Za-z0-9_-]{1,50}")) {
            throw root.error(
                    "name", "is wrong: it starts every topic's name, so use up to 50 letters, digits, - and _.");
        }
        if (config.tables.isEmpty() || config.tables.size() > MAX_TABLES) {
            throw root.error(
                    "tables", "must list from 1 to " + MAX_TABLES + " tables. `thaw plan TABLE` prints an entry.");
        }
        Set<Object> seen = new HashSet<>();
        for (int i = 0; i < config.tables.size(); i++) {
            TableConfig table = config.tables.get(i);
            Settings entry = root.at("tables[" + i + "]");
            if (table.interval() != null && table.writers() != Writers.SNOWFLAKE) {
                throw entry.error("interval", "is for mirrored tables alone. Remove it, or set `writers: snowflake`.");
            } else if (table.appendOnly() && table.writers() != Writers.KAFKA) {
                throw entry.error("appendOnly", "is a promise of producers, and this table has none. Remove it.");
            } else if (table.topic() != null && table.writers() != Writers.KAFKA) {
                throw entry.error("topic", "needs a table that Thaw writes. Remove `writers: snowflake`.");
            } else if (table.topic() != null
                    && (!table.topic().name().matches("[\\w.-]{1,249}")
                            || table.topic()
                                    .name()
                                    .startsWith(new Topics(config.name, table.target()).prefix() + "."))) {
                throw entry.error("topic.name", "must name a topic of yours, and not one of Thaw's.");
            } else if (!seen.add(table.source())) {
                throw entry.error("source", "is listed twice. Remove one.");
            } else if (!seen.add(table.target())
                    || (config.cluster != null && !seen.add(table.target().localTable()))) {
                throw entry.error(
                        "target", "is the target of another table too, or the name of its view. Give each its own.");
            } else if (!seen.add(table.readersView())) {
                throw entry.error(
                        table.view() == null ? "target" : "view",
                        "gives the readers' view the name " + table.readersView()
                                + ", which a target or another view has too. Give each its own.");
            }
        }
        KafkaProperties.respell(config.kafka, root.at("kafka"));
        return config;
    }

    /** The same services and pace, for another migration of a table that Thaw has made itself. Its gate need not wait. */
    public Config forTrial(String otherName, TableConfig table, Duration between) {
        return new Config(
                otherName,
                cluster,
                List.of(table),
                new GateSettings(null, Duration.ZERO, Duration.ZERO, List.of()),
                between,
                insertInterval,
                insertThreads,
                settle,
                2,
                0,
                splitRows,
                trimEvery,
                null,
                PolicyCheck.WAIVED,
                new Http("127.0.0.1", 0, null),
                new Hooks(List.of(), List.of()),
                kafka);
    }

    /** On two cores a second insert only makes more parts to merge. */
    public int insertsAtOnce() {
        return requireNonNullElse(
                insertThreads, Math.max(1, Math.min(4, Runtime.getRuntime().availableProcessors() / 2)));
    }

    /**
     * The default gives each of 32 tables a lane. It falls as they grow beyond that, since hundreds of tables are mostly idle, and would
     * fill every lane with its threads and connections only at a start.
     */
    public int lanesPerRole() {
        int shared = Math.max(FEWEST_LANES, MOST_LANES * MOST_LANES / Math.max(1, tables.size()));
        return requireNonNullElse(lanes, Math.min(MOST_LANES, shared));
    }

    /** Kafka frees its disk a whole segment at a time, and never the open one. */
    public Duration segmentAge() {
        return trimEvery.isZero() ? Duration.ofMinutes(10) : trimEvery;
    }

    public GateLimits gate() {
        return new GateLimits(
                requireNonNullElse(gateSettings.maxLag, defaultMaxLag()),
                gateSettings.stableFor,
                gateSettings.quietFor);
    }

    /** The time between a table's checkpoints. */
    public Duration interval(TargetName target) {
        return ownInterval(target).orElse(interval);
    }

    /** A table with an interval of its own is not late before that has passed. */
    public GateLimits gate(TargetName target) {
        GateLimits all = gate();
        Duration needed =
                ownInterval(target).map(own -> own.multipliedBy(2).plus(settle)).orElse(Duration.ZERO);
        return new GateLimits(Collections.max(List.of(all.maxLag(), needed)), all.stableFor(), all.quietFor());
    }

    private Optional<Duration> ownInterval(TargetName target) {
        return tables.stream()
                .filter(table -> table.target().equals(target))
                .findAny()
                .map(TableConfig::interval);
    }

    /** A write may wait a whole interval for its checkpoint, which leaves as long again to ship and prove it. */
    private Duration defaultMaxLag() {
        return Collections.max(
                List.of(Duration.ofSeconds(60), interval.multipliedBy(2).plus(settle)));
    }

    /** Such a config is allowed, since a command that waits for the gate asks for checkpoints sooner. */
    public Optional<String> maxLagWarning() {
        if (gate().maxLag().compareTo(interval.plus(settle)) > 0) {
            return Optional.empty();
        }
        return Optional.of("`gate.maxLag` is " + Formats.duration(gate().maxLag()) + ", but checkpoints are "
                + Formats.duration(interval) + " apart and " + Formats.duration(settle)
                + " behind, so the gate will close between them. Remove `maxLag`, whose default would be "
                + Formats.duration(defaultMaxLag()) + ", or shorten `interval`.");
    }

    public TableConfig table(Table defined) {
        return tables.stream()
                .filter(table -> table.target().equals(defined.target()))
                .findAny()
                .orElseGet(() -> table(defined.target().toString()));
    }

    public PolicyRules policyRules(Table defined) {
        return new PolicyRules(policyCheck == PolicyCheck.WAIVED, table(defined).exemptPolicies());
    }

    /** The tables that the user named, by source, target or the last part of either; all if none is named. */
    public List<TableConfig> select(List<String> names) {
        return names.isEmpty()
                ? tables
                : names.stream().map(this::table).distinct().toList();
    }

    private TableConfig table(String name) {
        List<TableConfig> exact = called(name::equals);
        List<TableConfig> found = exact.isEmpty() ? called(name::equalsIgnoreCase) : exact;
        if (found.size() != 1) {
            String all = tables.stream().map(table -> table.source().toString()).collect(joining(", "));
            throw ThawException.misconfigured("%s table in the config is called %s. Name one of: %s."
                    .formatted(found.isEmpty() ? "No" : "More than one", name, all));
        }
        return found.get(0);
    }

    private List<TableConfig> called(Predicate<String> name) {
        return tables.stream().filter(table -> table.names().anyMatch(name)).toList();
    }

    /** Leaves out {@code kafka}, which may hold a password. */
    @Override
    public String toString() {
        return "Config[" + name + "]";
    }
}
