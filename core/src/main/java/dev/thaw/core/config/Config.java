package dev.thaw.core.config;

import static java.util.stream.Collectors.joining;

import dev.thaw.core.ThawException;
import dev.thaw.core.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A migration's settings, as in {@code thaw.yaml}.
 *
 * @param directory where the file is: hooks run there, and the record of the migration is written there
 * @param suites files of checks that have to pass at a cutover
 * @param interval the time between checkpoints
 * @param settle how far a checkpoint stays behind Snowflake's clock, so that reads at it are repeatable
 * @param backfillRate rows per second and table, or 0 for no limit
 */
public record Config(
        Path directory,
        String name,
        List<TableConfig> tables,
        GateLimits gate,
        List<Path> suites,
        Duration interval,
        Duration settle,
        int partitions,
        int backfillRate,
        PolicyCheck policyCheck,
        Http http,
        Hooks hooks,
        Map<String, String> kafka) {

    public record GateLimits(Duration maxLag, Duration stableFor, Duration quietFor) {}

    /** Whether a role that sees every policy must have examined each table. */
    public enum PolicyCheck {
        REQUIRED,
        WAIVED
    }

    public record Http(String host, int port, @Nullable Secret token) {}

    /** Shell commands. */
    public record Hooks(List<String> beforeCutover, List<String> afterCutover) {}

    /** A write may wait a whole interval for its checkpoint, which leaves as long again to ship and prove it. */
    static Duration defaultMaxLag(Duration interval, Duration settle) {
        return Collections.max(
                List.of(Duration.ofSeconds(60), interval.multipliedBy(2).plus(settle)));
    }

    /** Such a config is allowed, since a command that waits for the gate asks for checkpoints sooner. */
    public Optional<String> maxLagWarning() {
        if (gate.maxLag.compareTo(interval.plus(settle)) > 0) {
            return Optional.empty();
        }
        return Optional.of("`gate.maxLag` is " + Words.duration(gate.maxLag) + ", but checkpoints are "
                + Words.duration(interval) + " apart and " + Words.duration(settle)
                + " behind, so the gate will close between them. Remove `maxLag`, whose default would be "
                + Words.duration(defaultMaxLag(interval, settle)) + ", or shorten `interval`.");
    }

    /** The tables that the user named, by source, target or the last part of either; all if none is named. */
    public List<TableConfig> select(List<String> names) {
        return names.isEmpty()
                ? tables
                : names.stream().map(this::table).distinct().toList();
    }

    private TableConfig table(String name) {
        List<TableConfig> exact = tables.stream()
                .filter(table -> table.names().anyMatch(name::equals))
                .toList();
        List<TableConfig> found = exact.isEmpty()
                ? tables.stream()
                        .filter(table -> table.names().anyMatch(name::equalsIgnoreCase))
                        .toList()
                : exact;
        if (found.size() != 1) {
            throw ThawException.misconfigured("%s table in the config is called %s. Name one of: %s."
                    .formatted(
                            found.isEmpty() ? "No" : "More than one",
                            name,
                            tables.stream()
                                    .map(table -> table.source().toString())
                                    .collect(joining(", "))));
        }
        return found.get(0);
    }

    /** Leaves out {@code kafka}, which may hold a password. */
    @Override
    public String toString() {
        return "Config[" + name + "]";
    }
}
