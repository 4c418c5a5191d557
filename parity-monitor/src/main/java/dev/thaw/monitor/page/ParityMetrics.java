package dev.thaw.monitor.page;

import dev.thaw.monitor.view.Snapshot;
import dev.thaw.monitor.view.TableView;
import dev.thaw.reconcile.gate.Gate;
import dev.thaw.reconcile.gate.TableReport;
import dev.thaw.reconcile.gate.TableStatus;
import dev.thaw.runtime.http.Metrics;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;
import java.util.Optional;

/** What a monitor adds to its process's metrics. */
public record ParityMetrics(Metrics metrics) {

    public void add(Snapshot snapshot) {
        metrics.flag(
                "status.stale",
                "1 while the monitor cannot read the status from Kafka.",
                Tags.empty(),
                snapshot.stale());
        metrics.gauge("gate.max.lag.seconds", "The config's maxLag.", Tags.empty(), snapshot.maxLagSeconds());
        for (TableView view : snapshot.tables()) {
            TableReport report = view.status();
            Tags table = Tags.of("table", report.target());
            if (!(report instanceof TableStatus status && status.mirrored())) {
                boolean open =
                        report instanceof TableStatus status && status.gate().open() && !snapshot.stale();
                metrics.flag("gate.open", "1 if the table may be cut over. Unknown counts as closed.", table, open);
            }
            if (!snapshot.stale()) {
                state(report, table);
            }
            if (!snapshot.stale() && report instanceof TableStatus status) {
                oneOf("phase", "1 for the table's phase.", table, "phase", status.phase());
                if (status.error() == null) {
                    standing(status, table);
                    parity(status, table);
                    progress(view, status, table);
                }
            }
        }
    }

    private void state(TableReport report, Tags table) {
        metrics.flag("table.unreadable", "1 while the table's progress cannot be read.", table, report.error() != null);
        oneOf(
                "table.state",
                "1 for the table's state, as on the page.",
                table,
                "state",
                report.assessment().state());
    }

    private void oneOf(String name, String help, Tags table, String tag, Enum<?> actual) {
        for (Enum<?> value : actual.getDeclaringClass().getEnumConstants()) {
            metrics.flag(name, help, table.and(tag, label(value)), value.equals(actual));
        }
    }

    private void standing(TableStatus status, Tags table) {
        for (Gate.Condition condition : status.gate().conditions()) {
            Tags tags = table.and("condition", label(condition.name()));
            metrics.flag("gate.condition.met", "1 if the gate's condition is met.", tags, condition.met());
        }
        for (TableStatus.RoleStatus role : status.details().roles()) {
            Tags tags = table.and("role", role.role().toString());
            metrics.flag("role.running", "1 if some process plays a role that the table needs.", tags, role.running());
        }
    }

    private void parity(TableStatus status, Tags table) {
        Double lag = status.parity().parityLagSeconds();
        if (lag != null) {
            metrics.gauge("parity.lag.seconds", "The age of the oldest write that is not proven equal.", table, lag);
        }
        metrics.gauge(
                "different.minutes",
                "Minutes in which the warehouses differ.",
                table,
                status.parity().differentMinutes());
        metrics.gauge(
                "dead.letters",
                "Dead letters that are unresolved.",
                table,
                status.counts().deadLetters());
        if (!status.mirrored()) {
            metrics.gauge(
                    "held.changes",
                    "Rows changed in Snowflake after the cutover that wait for the operator.",
                    table,
                    status.counts().heldChanges());
            metrics.count(
                    "foreign.writes",
                    "Writes in Snowflake that did not come through Kafka.",
                    table,
                    status.counts().foreignWrites().count());
        }
    }

    private void progress(TableView view, TableStatus status, Tags table) {
        metrics.count("clickhouse.rows", "Rows that the ClickHouse sink has written.", table, view.appliedRows());
        metrics.count(
                "forwarded.records",
                "Records forwarded from dual to main.",
                table,
                status.counts().forwardedRecords());
        Optional.ofNullable(status.work().relay()).ifPresent(relay -> {
            metrics.gauge(
                    "relay.lag.records",
                    "Records of the table's topic that the relay has yet to read.",
                    table,
                    relay.lag());
            metrics.count("relay.records", "Records that the relay has read.", table, relay.records());
        });
        Optional.ofNullable(status.work().rebuild()).ifPresent(rebuild -> {
            metrics.gauge("rebuild.copied.rows", "Rows that the rebuild has copied.", table, rebuild.rows());
            metrics.gauge("rebuild.expected.rows", "About how many it has to copy.", table, rebuild.total());
        });
        TableStatus.Backfill backfill = status.work().backfill();
        if (backfill != null) {
            metrics.gauge("backfill.copied.rows", "Rows that the backfill has copied.", table, backfill.rows());
            metrics.gauge("backfill.expected.rows", "Rows to copy, by Snowflake's estimate.", table, backfill.total());
        }
    }

    private static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
