package dev.thaw.reconcile;

import dev.thaw.core.Migration;
import dev.thaw.core.config.Config;
import dev.thaw.core.kafka.Durability;
import dev.thaw.core.kafka.TopicSpec;
import dev.thaw.core.state.Hazards;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.DependentViews;
import dev.thaw.warehouse.snowflake.PolicyAuditor;
import dev.thaw.warehouse.snowflake.Snowflake;
import dev.thaw.warehouse.snowflake.SnowflakeException;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks for what could make a table lose or miscount rows at the next failure. */
public final class HazardFinder {
    private final DependentViews views;
    private final Durability topics;
    private final PolicyAuditor policies;
    private final Supplier<Snowflake> newSession;

    /** @param newSession for a table whose policies have never been examined */
    public HazardFinder(
            Migration migration, Config config, Table table, ClickHouse clickhouse, Supplier<Snowflake> newSession) {
        this.policies = new PolicyAuditor(migration, config, table);
        this.newSession = newSession;
        this.views = new DependentViews(clickhouse, table);
        this.topics = new Durability(
                migration.kafka(),
                Stream.concat(
                                TopicSpec.shared(migration.name()).stream(),
                                TopicSpec.of(migration.topics(table), table).stream())
                        .toList());
    }

    public Hazards find() {
        Instant now = Instant.now();
        Stream<String> found = Stream.concat(views.hazards().stream(), topics.hazards().stream())
                .map(hazard -> hazard.problem() + (hazard.fix() == null ? "" : " Run: " + hazard.fix()));
        return new Hazards(
                now,
                Stream.concat(found, policyProblems().stream()).toList(),
                topics.remark().stream().toList());
    }

    private List<String> policyProblems() {
        try {
            return policies.problems(newSession);
        } catch (SnowflakeException e) {
            return List.of("The table's policies cannot be examined. " + e.getMessage());
        }
    }
}
