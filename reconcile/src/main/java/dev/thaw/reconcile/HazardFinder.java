package dev.thaw.reconcile;

import dev.thaw.core.Migration;
import dev.thaw.core.kafka.Durability;
import dev.thaw.core.kafka.TopicSpec;
import dev.thaw.core.state.Hazards;
import dev.thaw.core.table.Table;
import dev.thaw.warehouse.clickhouse.ClickHouse;
import dev.thaw.warehouse.clickhouse.DependentViews;
import java.time.Instant;
import java.util.stream.Stream;

/** Looks for what could make a table lose or miscount rows at the next failure. */
public final class HazardFinder {
    private final DependentViews views;
    private final Durability topics;

    public HazardFinder(Migration migration, Table table, ClickHouse clickhouse) {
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
        return new Hazards(
                now,
                Stream.concat(views.hazards().stream(), topics.hazards().stream())
                        .map(hazard -> hazard.problem() + (hazard.fix() == null ? "" : " Run: " + hazard.fix()))
                        .toList(),
                topics.remark().stream().toList());
    }
}
