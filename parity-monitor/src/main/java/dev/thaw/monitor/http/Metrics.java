package dev.thaw.monitor.http;

import dev.thaw.core.control.Phase;
import dev.thaw.core.gate.Assessment;
import dev.thaw.core.gate.TableReport;
import dev.thaw.core.gate.TableStatus;
import dev.thaw.core.role.RoleRunner;
import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** One scrape. Each has a registry of its own, so that what is no longer known is left out, and not repeated. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Tags migration;

    private Metrics(String migration) {
        this.migration = Tags.of("migration", migration);
    }

    static Reply scrape(String migration, List<RoleRunner> runners, Optional<Snapshot> snapshot) {
        Metrics metrics = new Metrics(migration);
        try {
            List.of(new JvmMemoryMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                    .forEach(binder -> binder.bindTo(metrics.registry));
            runners.forEach(metrics::role);
            snapshot.ifPresent(metrics::monitor);
            return new Reply(200, "text/plain; version=0.0.4", metrics.registry.scrape(), Map.of());
        } finally {
            metrics.registry.close();
        }
    }

    private void role(RoleRunner runner) {
        Tags role = migration.and("role", runner.name().toString());
        var tables = runner.health();
        gauge("role.tables", "Tables that this process has the role's lease on.", role, tables.size());
        tables.forEach((table, health) -> flag(
                "role.waiting",
                "1 while the role fails on the table, and tries again.",
                role.and("table", table.target().toString()),
                health.problem() != null));
    }

    private void monitor(Snapshot snapshot) {
        flag("status.stale", "1 while the monitor cannot read the status from Kafka.", migration, snapshot.stale());
        gauge("gate.max.lag.seconds", "The config's maxLag.", migration, snapshot.maxLagSeconds());
        for (TableView view : snapshot.tables()) {
            TableReport report = view.status();
            Tags table = migration.and("table", report.target());
            if (!(report instanceof TableStatus status && status.mirrored())) {
                flag(
                        "gate.open",
                        "1 if the table may be cut over. Unknown counts as closed.",
                        table,
                        report instanceof TableStatus status && status.gate().open() && !snapshot.stale());
            }
            if (!snapshot.stale()) {
                state(report, table);
            }
            if (!snapshot.stale() && report instanceof TableStatus status) {
                for (Phase phase : Phase.values()) {
                    flag(
                            "phase",
                            "1 for the table's phase.",
                            table.and("phase", label(phase)),
                            phase == status.phase());
                }
                if (status.error() == null) {
                    standing(status, table);
                    parity(status, table);
                    progress(view, status, table);
                }
            }
        }
    }

    private void state(TableReport report, Tags table) {
        flag("table.unreadable", "1 while the table's progress cannot be read.", table, report.error() != null);
        for (Assessment.State state : Assessment.State.values()) {
            flag(
                    "table.state",
                    "1 for the table's state, as on the page.",
                    table.and("state", label(state)),
                    state == report.assessment().state());
        }
    }

    private void standing(TableStatus status, Tags table) {
        status.gate()
                .conditions()
                .forEach(condition -> flag(
                        "gate.condition.met",
                        "1 if the gate's condition is met.",
                        table.and("condition", label(condition.name())),
                        condition.met()));
        status.roles()
                .forEach(role -> flag(
                        "role.running",
                        "1 if some process plays a role that the table needs.",
                        table.and("role", role.role().toString()),
                        role.running()));
    }

    private void parity(TableStatus status, Tags table) {
        Double lag = status.parityLagSeconds();
        if (lag != null) {
            gauge("parity.lag.seconds", "The age of the oldest write that is not proven equal.", table, lag);
        }
        gauge("different.minutes", "Minutes in which the warehouses differ.", table, status.differentMinutes());
        gauge("dead.letters", "Dead letters that are unresolved.", table, status.deadLetters());
        if (!status.mirrored()) {
            gauge(
                    "held.changes",
                    "Rows changed in Snowflake after the cutover that wait for the operator.",
                    table,
                    status.heldChanges());
            count(
                    "foreign.writes",
                    "Writes in Snowflake that did not come through Kafka.",
                    table,
                    status.foreignWrites().count());
        }
    }

    private void progress(TableView view, TableStatus status, Tags table) {
        count("clickhouse.rows", "Rows that the ClickHouse sink has written.", table, view.appliedRows());
        count("forwarded.records", "Records forwarded from dual to main.", table, status.forwardedRecords());
        TableStatus.Backfill backfill = status.backfill();
        if (backfill != null) {
            gauge("backfill.copied.rows", "Rows that the backfill has copied.", table, backfill.rows());
            gauge("backfill.expected.rows", "Rows to copy, by Snowflake's estimate.", table, backfill.total());
        }
    }

    private static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    private void flag(String name, String help, Tags tags, boolean value) {
        gauge(name, help, tags, value ? 1 : 0);
    }

    private void gauge(String name, String help, Tags tags, Number value) {
        Gauge.builder("thaw." + name, () -> value).description(help).tags(tags).register(registry);
    }

    private void count(String name, String help, Tags tags, long value) {
        Counter.builder("thaw." + name)
                .description(help)
                .tags(tags)
                .register(registry)
                .increment((double) value);
    }
}
