package dev.thaw.runtime.http;

import dev.thaw.runtime.role.RoleRunner;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One scrape. Each has a registry of its own, so that what is no longer known is left out, and not repeated. */
public final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Tags migration;

    private Metrics(String migration) {
        this.migration = Tags.of("migration", migration);
    }

    /** @param more adds what a role has to say beyond its health */
    public static Reply scrape(String migration, List<RoleRunner> runners, Consumer<Metrics> more) {
        Metrics metrics = new Metrics(migration);
        try {
            List.of(new JvmMemoryMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                    .forEach(binder -> binder.bindTo(metrics.registry));
            runners.forEach(metrics::role);
            more.accept(metrics);
            return new Reply(200, "text/plain; version=0.0.4", metrics.registry.scrape(), Map.of());
        } finally {
            metrics.registry.close();
        }
    }

    private void role(RoleRunner runner) {
        Tags role = Tags.of("role", runner.name().toString());
        var tables = runner.health();
        gauge("role.tables", "Tables that this process has the role's lease on.", role, tables.size());
        tables.forEach((table, health) -> flag(
                "role.waiting",
                "1 while the role fails on the table, and tries again.",
                role.and("table", table.target().toString()),
                health.problem() != null));
    }

    public void flag(String name, String help, Tags tags, boolean value) {
        gauge(name, help, tags, value ? 1 : 0);
    }

    public void gauge(String name, String help, Tags tags, Number value) {
        Gauge.builder("thaw." + name, () -> value)
                .description(help)
                .tags(migration.and(tags))
                .register(registry);
    }

    public void count(String name, String help, Tags tags, long value) {
        Counter.builder("thaw." + name)
                .description(help)
                .tags(migration.and(tags))
                .register(registry)
                .increment((double) value);
    }
}
